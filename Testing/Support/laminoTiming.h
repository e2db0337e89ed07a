#pragma once

#include "laminoTrials.h"

namespace lamino::testing
{

/** The least wall-clock seconds of a first run and `repeats` more, each until the default device is idle. */
inline double TimeBestOf(int repeats, const std::function<void()> & run)
{
  return TimeRuns(*Device::GetDefault(), repeats + 1, run);
}

} // namespace lamino::testing
