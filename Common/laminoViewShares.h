#pragma once

#include <set>
#include <vector>

namespace lamino
{

/** Each view's share of the turn, or of the half turn when the angles (in radians) leave a missing wedge in the turn.
 * The shares add up to 1, less any wedge that remains. Order, repeats and whole turns do not matter. Skipped views get
 * 0, and the others share the turn as if those had not been taken. */
std::vector<double> ComputeViewShares(const std::vector<double> & angles, const std::set<std::size_t> & skipped = {});

/** Whether those are shares of the whole turn. */
bool IsFullTurn(const std::vector<double> & angles, const std::set<std::size_t> & skipped = {});

} // namespace lamino
