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
  /** The step along z that moves a point's picture by a row. The views show nothing finer, and all tilts then share
   * their programs. */
  double slice;
  /** From the z axis. */
  double radius;
  /** Where the first and the last row cross that axis, in order. */
  std::array<double, 2> heights;
};

} // namespace lamino
