#pragma once

#include "laminoPoseFit.h"

namespace lamino
{

/** Finds an axis that is near the left or right edge of the detector, in a full turn at tilt 0. Each view is matched
 * with the mirror image of the opposite one, which needs only a few columns of overlap.
 *
 * `shares` are 0 for views to leave out. `sourceDistance` is from the source to the detector, in columns of the
 * original stack. The centre is that of the detector's middle row. Empty unless one stands out. Its significance is how
 * many times larger the misfit is aside. */
std::optional<PoseFit> MatchOverlap(const ViewLevel & level,
                                    const std::vector<double> & angles,
                                    const std::vector<double> & shares,
                                    double sourceDistance);

} // namespace lamino
