// Finds the pose with the least misfit at one resolution.
#pragma once

#include "laminoConsistency.h"

namespace lamino
{

struct PoseFit
{
  AxisPose pose;
  /** A standard deviation for each parameter: 0 for one that was held, and infinite for one that the views leave open.
   */
  AxisPose uncertainty;
  /** By how many standard deviations the misfit is less than two pixels to either side. */
  double significance;
  /** The same, if all rows were one, as they are for faulty columns. */
  double significanceInOneRow;
};

/** The best of all centres within `range` columns of the guess, to half a pixel of the level. Empty if the views share
 * no field at any of them. */
std::optional<AxisPose> SearchCenter(const Consistency & consistency, const AxisPose & guess, double range);

/** Newton's method from `start`, on the parameters that are free. */
PoseFit FitPose(const Consistency & consistency,
                const AxisPose & start,
                const std::array<bool, 3> & isFree,
                std::size_t count);

} // namespace lamino
