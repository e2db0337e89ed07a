#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

namespace lamino
{

/** A part of a stack, with the same indices, that stays on the device. */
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
