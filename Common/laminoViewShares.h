#pragma once

#include <vector>

namespace lamino
{

/** Each view's share of the turn, or of the half turn when the angles (in radians) leave a missing wedge in the turn.
 * The shares add up to 1, less any wedge that remains. Order, repeats and whole turns do not matter. */
std::vector<double> ComputeViewShares(const std::vector<double> & angles);

} // namespace lamino
