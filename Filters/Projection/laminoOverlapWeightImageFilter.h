#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Where the axis lies between the detector's left and right edge. Lengths are in columns. */
struct Overlap
{
  explicit Overlap(const Trajectory & trajectory);

  /** The stack with as many columns on the near side of the axis as on the far one. */
  itk::ImageRegion<3> widened;
  /** From the axis to the nearer edge in the row where that is closest, and to the other edge likewise. */
  double near;
  double far;
  /** 1 if the far edge is the right one, and else -1. */
  double side;
};

/** The weights of a full turn about an offset axis (half acquisition), for use before the ramp.
 *
 * They rise smoothly from 0 at the nearer edge, are 1 on the axis, and reach 2 where the opposite view ends. The output
 * has the columns of Overlap::widened, because the ramp's tails past the nearer edge count too. */
class OverlapWeightImageFilter : public DeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(OverlapWeightImageFilter, DeviceImageFilter);

  /** Its axis lies on the detector in every row. */
  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

protected:
  OverlapWeightImageFilter();

  void VerifyInputInformation() const override;
  void GenerateOutputInformation() override;
  void EnlargeOutputRequestedRegion(itk::DataObject * output) override;
  void GenerateInputRequestedRegion() override;
  void GenerateData() override;
};

} // namespace lamino
#pragma GCC visibility pop
