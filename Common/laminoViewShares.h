#pragma once

#include <set>
#include <vector>

namespace lamino
{

/** Each view's share of the turn, or of the half turn when the angles (in radians) leave a missing wedge in the turn.
 * The shares add up to 1, less any wedge that remains. Order, repeats and whole turns do not matter. Skipped views get
 * 0, and the others share the turn as if those had not been taken. A gap of up to `bridged` is never a wedge. */
std::vector<double> ComputeViewShares(const std::vector<double> & angles,
                                      const std::set<std::size_t> & skipped = {},
                                      double bridged = 0);

/** Whether those are shares of the whole turn. */
bool IsFullTurn(const std::vector<double> & angles, const std::set<std::size_t> & skipped = {}, double bridged = 0);

/** The part of the circle that a scan of less than a full turn covers. It starts after the widest gap. */
struct Arc
{
  Arc(const std::vector<double> & angles, const std::set<std::size_t> & skipped);

  /** For each view, its angle from the start and the angle that it stands for. Both are 0 for a skipped one. */
  std::vector<double> positions;
  std::vector<double> widths;
  /** The first and last view lie half a step within it. */
  double span = 0;
};

} // namespace lamino
