#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Bins each view by a factor n: out(u, v) is the mean of in(n * u + i, n * v + j) over i and j from 0 to n - 1,
 * counted from the stack's first column and row.
 *
 * What is left over at the far edges is dropped. A stack with fewer rows or columns than the factor gets one of them.
 */
class BinningImageFilter : public DeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(BinningImageFilter, DeviceImageFilter);

  itkSetMacro(Factor, std::size_t);
  itkGetConstMacro(Factor, std::size_t);

  /** The output's column (axis 0) or row (axis 1) at one of the input's, such as the geometry's centre.
   * Call UpdateOutputInformation() first. */
  double ToOutputIndex(unsigned int axis, double index) const;

protected:
  BinningImageFilter() = default;

  void GenerateOutputInformation() override;
  void GenerateInputRequestedRegion() override;
  void GenerateData() override;

private:
  std::size_t GetBlockSize(unsigned int axis) const;

  std::size_t m_Factor = 2;
};

/** The filter's work on packed floats. `size` is (columns, rows, views). */
Buffer BinViews(const Buffer & views,
                const std::array<std::size_t, 3> & size,
                const std::array<std::size_t, 2> & block);

} // namespace lamino
#pragma GCC visibility pop
