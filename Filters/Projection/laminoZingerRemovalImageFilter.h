#pragma once

#include "laminoGeometry.h"
#include "laminoNeighborhoodImageFilter.h"

namespace lamino
{

/** Replaces the bright specks that direct hits on the sensor leave in a stack of line integrals.
 *
 * A pixel becomes the median of the 3 x 3 around it when its transmission exceeds that median's by more than the
 * threshold, unless both a neighbour and an adjacent view are about as bright. In a stack of one or two rows, the
 * median is over columns and views. */
class ZingerRemovalImageFilter : public NeighborhoodImageFilter<ProjectionImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(ZingerRemovalImageFilter);
  using Self = ZingerRemovalImageFilter;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(ZingerRemovalImageFilter, NeighborhoodImageFilter);

  /** A fraction of the open beam, above 0 and up to 10. The default is 0.2. */
  itkSetMacro(Threshold, double);
  itkGetConstMacro(Threshold, double);

protected:
  ZingerRemovalImageFilter() = default;
  ~ZingerRemovalImageFilter() override = default;

  NeighborhoodOperation MakeOperation() const override;

private:
  double m_Threshold = 0.2;
};

} // namespace lamino
