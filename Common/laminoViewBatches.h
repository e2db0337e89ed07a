#pragma once

#include "laminoArithmetic.h"
#include "laminoDeviceInfo.h"

#include <itkSize.h>

#include <algorithm>

namespace lamino
{

/** How many views of a stack to request at a time. */
inline std::size_t ChooseViewsPerBatch(const DeviceInfo & device, const itk::Size<3> & stack)
{
  // Fewer views would spend their time on reading and writing the volume. Several batches are alive at once.
  constexpr std::size_t enoughViews = 128;
  const std::size_t maxBytes =
    std::min({ device.maxAllocation / 2, device.globalMemory / 16, std::size_t{ 2 } << 30U });
  return EvenPartSize(stack[2],
                      std::clamp<std::size_t>(maxBytes / (stack[0] * stack[1] * sizeof(float)), 1, enoughViews));
}

} // namespace lamino
