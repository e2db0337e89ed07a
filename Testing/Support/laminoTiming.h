#pragma once

#include "laminoDevice.h"
#include "laminoStopwatch.h"

#include <cmath>
#include <functional>

namespace lamino::testing
{

/** The least wall-clock seconds of a first run and `repeats` more, each until the default device is idle. */
inline double TimeBestOf(int repeats, const std::function<void()> & run)
{
  const auto device = Device::GetDefault();
  double best = HUGE_VAL;
  for (int index = 0; index <= repeats; ++index)
  {
    device->Finish();
    const Stopwatch watch;
    run();
    device->Finish();
    best = std::min(best, watch.GetSeconds());
  }
  return best;
}

} // namespace lamino::testing
