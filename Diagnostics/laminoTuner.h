#pragma once

#include "laminoDevice.h"

#include <functional>
#include <optional>

#pragma GCC visibility push(default)
namespace lamino
{

struct TuningResult
{
  std::string kernel;
  /** Empty where the built-in shape stays. */
  std::optional<WorkShape> shape;
  /** Over the built-in shape. */
  double speedUp;
};

/** Times work-group shapes for the main kernels, and gives those that beat the built-in ones and have the same result.
 * The device uses them from then on, and StoreTunedShapes() keeps them for later programs. Each case grows until it
 * takes `leastSeconds`, as far as memory allows. */
TunedShapes TuneDevice(const Device::Pointer & device,
                       const std::function<void(const TuningResult &)> & report,
                       double leastSeconds = 0.02);

/** Stores what TuneDevice() gives, or with `resets` the built-in shapes. */
TunedShapes TuneAndStore(const Device::Pointer & device,
                         bool resets,
                         const std::function<void(const TuningResult &)> & report);

} // namespace lamino
#pragma GCC visibility pop
