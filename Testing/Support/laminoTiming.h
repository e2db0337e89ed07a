#pragma once

#include "laminoDevice.h"

#include <chrono>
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
    const auto start = std::chrono::steady_clock::now();
    run();
    device->Finish();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

} // namespace lamino::testing
