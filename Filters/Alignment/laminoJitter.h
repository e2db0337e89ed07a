#pragma once

#include "laminoConsistency.h"

namespace lamino
{

/** How far views jump against their neighbours in angle, as the RMS of both directions in pixels of the original
 * stack. It is 0 unless that is far more than noise and the sample's turning explain. `shares` are 0 for views to leave
 * out. */
double MeasureJitter(const ViewLevel & level, const std::vector<double> & angles, const std::vector<double> & shares);

/** Likewise for a full turn, how far the views are from agreeing with `pose` in ways that change slowly with the angle,
 * as the error of the centre that would do as much harm. */
double MeasureDrift(const ViewLevel & level,
                    const std::vector<double> & angles,
                    const std::vector<double> & shares,
                    const Consistency::Setting & setting,
                    const AxisPose & pose);

} // namespace lamino
