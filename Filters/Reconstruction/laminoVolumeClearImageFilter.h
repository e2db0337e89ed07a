#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Gives a volume of zeros on the input's grid. The input needs no pixels, so MakeVolumeGrid() will do. */
class VolumeClearImageFilter : public DeviceImageFilter<VolumeImage>
{
public:
  laminoObjectMacro(VolumeClearImageFilter, DeviceImageFilter);

  void PropagateRequestedRegion(itk::DataObject * /*output*/) override {}

protected:
  VolumeClearImageFilter() = default;

  void UpdateInputs() override {}

  void GenerateData() override
  {
    Buffer zeros = AllocateOutputPixels();
    zeros.FillWithZeros();
    SetOutputPixels(std::move(zeros));
  }
};

} // namespace lamino
#pragma GCC visibility pop
