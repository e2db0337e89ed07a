#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"
#include "laminoKernel.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Multiplies a volume by a factor. */
class VolumeNormalizeImageFilter : public InPlaceDeviceImageFilter<VolumeImage>
{
public:
  laminoObjectMacro(VolumeNormalizeImageFilter, InPlaceDeviceImageFilter);

  itkSetMacro(Factor, double);
  itkGetConstMacro(Factor, double);

protected:
  VolumeNormalizeImageFilter() = default;

  void GenerateData() override
  {
    Buffer volume = TakeInputPixels();
    Scale(volume, m_Factor);
    SetOutputPixels(std::move(volume));
  }

private:
  double m_Factor = 1;
};

} // namespace lamino
#pragma GCC visibility pop
