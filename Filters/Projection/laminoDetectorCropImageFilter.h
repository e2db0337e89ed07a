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
  ITK_DISALLOW_COPY_AND_MOVE(DetectorCropImageFilter);
  using Self = DetectorCropImageFilter;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(DetectorCropImageFilter, DeviceImageFilter);

  itkSetMacro(Region, ProjectionImage::RegionType);

protected:
  DetectorCropImageFilter() = default;
  ~DetectorCropImageFilter() override = default;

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
