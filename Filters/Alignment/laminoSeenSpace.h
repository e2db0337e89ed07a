#pragma once

#include "laminoTrajectory.h"

namespace lamino
{

/** The space that some views see, in the sample's own lengths. */
struct SeenSpace
{
  explicit SeenSpace(const Trajectory & trajectory);

  /** A pixel's width and height at the origin. */
  std::array<double, 2> pixel;
  /** From the z axis. */
  double radius;
  /** Where the first and the last row cross that axis, in order. */
  std::array<double, 2> heights;
};

} // namespace lamino
