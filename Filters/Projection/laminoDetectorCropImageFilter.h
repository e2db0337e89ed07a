#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Crops a stack to a region, on the device. Pixels keep their indices: out(i) = in(i) for each i in the region. */
class DetectorCropImageFilter : public DeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(DetectorCropImageFilter, DeviceImageFilter);

  itkSetMacro(Region, ProjectionImage::RegionType);

protected:
  DetectorCropImageFilter() = default;

  void GenerateOutputInformation() override
  {
    if (!GetInput()->GetLargestPossibleRegion().IsInside(m_Region))
      Fail("The region to crop to is not within the stack.");
    DeviceImageFilter::GenerateOutputInformation();
    GetOutput()->SetLargestPossibleRegion(m_Region);
  }

  void GenerateData() override { SetOutputPixels(GetInputPixels(GetInput())); }

private:
  ProjectionImage::RegionType m_Region;
};

} // namespace lamino
#pragma GCC visibility pop
