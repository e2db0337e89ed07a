#pragma once

#include <string>
#include <vector>

namespace lamino
{

/** What a file states about each frame of a stack. */
struct FrameLog
{
  /** One value per frame, or none. Only values of one unit can be compared. */
  struct Readings
  {
    std::vector<double> values;
    std::string unit;
  };

  Readings exposureTimes;
  /** A monitor's counts take the place of both. */
  Readings currents;
};

} // namespace lamino
