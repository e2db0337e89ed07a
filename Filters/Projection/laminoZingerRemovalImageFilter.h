#pragma once

#include "laminoGeometry.h"
#include "laminoNeighborhoodImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Replaces the bright specks that direct hits on the sensor leave in a stack of line integrals.
 *
 * A pixel p becomes the median m of the 3 x 3 around it when exp(-p) - exp(-m) exceeds the threshold, unless both a
 * neighbour and the same pixel of an adjacent view are at most half the threshold darker. In a stack of one or two
 * rows, the median is over columns and views. */
class ZingerRemovalImageFilter : public NeighborhoodImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(ZingerRemovalImageFilter, NeighborhoodImageFilter);

  /** A fraction of the open beam, above 0 and up to 10. The default is 0.2. */
  itkSetMacro(Threshold, double);
  itkGetConstMacro(Threshold, double);

  /** In all regions produced since the filter or its input last changed, each pixel once. */
  std::size_t CountReplacedPixels() const;

protected:
  ZingerRemovalImageFilter() = default;

  NeighborhoodOperation MakeOperation() const override;
  void BeginPart(const Extent & start) override { m_PartStart = start; }
  void GenerateData() override;

private:
  double m_Threshold = 0.2;
  /** A count for each row of each view, and what the counts hold for. */
  Buffer m_Counts;
  std::pair<itk::ModifiedTimeType, itk::ImageRegion<3>> m_CountsBasis;
  /** Those of the requested region, and where in it the part starts that is being made. */
  Buffer m_RequestedCounts;
  Extent m_PartStart{};
};

} // namespace lamino
#pragma GCC visibility pop
