#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"
#include "laminoRectification.h"

namespace lamino
{

/** Resamples views onto the virtual detector of a Rectification, with Lanczos's kernel of three lobes. Past the real
 * detector, each row is continued by its edge values. */
class RectifyImageFilter : public DeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(RectifyImageFilter, DeviceImageFilter);

  laminoSetMacro(Rectification, Rectification);

protected:
  RectifyImageFilter() = default;

  void GenerateOutputInformation() override;
  void GenerateInputRequestedRegion() override;
  void GenerateData() override;

private:
  Rectification m_Rectification;
};

} // namespace lamino
