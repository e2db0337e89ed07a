#include "laminoViewWeights.h"

#include "laminoArithmetic.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

/** Below this, opposite views are as good as mirror images. */
bool IsTilted(const Trajectory & trajectory)
{
  return std::abs(trajectory.GetTilt()) >= Radians(1);
}

/** At which edges views lose some of the sample, where the axis is so far off that this matters. */
enum class Cut
{
  None,
  AtNearEdge,
  AtBothEdges
};

Cut FindCut(const Trajectory & trajectory, const SampleExtent & sample, bool isFullTurn)
{
  if (!sample.columns || !IsAxisOffset(trajectory))
    return Cut::None;
  const Overlap overlap(trajectory);
  const double center = trajectory.center[0];
  const std::array reach{ center - (*sample.columns)[0], (*sample.columns)[1] - center };
  const double nearReach = reach[overlap.side > 0 ? 0 : 1];
  const double farReach = reach[overlap.side > 0 ? 1 : 0];

  // A speck can cross the edge between two views of the survey. In a full turn it shows on the far side too.
  const double unseenMotion =
    2 * Pi / SampleExtent::EnoughViews * std::sqrt(std::max(farReach * farReach - overlap.near * overlap.near, 0.0));
  if ((isFullTurn && farReach < overlap.near) || nearReach + unseenMotion < overlap.near)
    return Cut::None;
  if (farReach <= overlap.far)
    return Cut::AtNearEdge;
  // A few more columns gain nothing, and under tilt the weights cost some frequencies in the band where they rise.
  const double least = IsTilted(trajectory) ? 0.2 : 0.05;
  return overlap.far - overlap.near > least * (overlap.far + overlap.near) ? Cut::AtBothEdges : Cut::None;
}

} // namespace

bool IsAxisOffset(const Trajectory & trajectory)
{
  if (const auto rectification = Rectification::Find(trajectory))
    return IsAxisOffset(rectification->trajectory);
  // Past this roll, the rows are no longer what cuts the sample off.
  if (!trajectory.orbit || std::abs(std::tan(trajectory.orbit->roll)) >= 1)
    return false;
  const Overlap overlap(trajectory);
  return overlap.far - overlap.near > 1;
}

ViewWeights::ViewWeights(const Trajectory & trajectory,
                         const std::set<std::size_t> & skipped,
                         const SampleExtent & sample)
  : rectification(Rectification::Find(trajectory))
{
  SampleExtent seen = sample;
  if (rectification && sample.columns)
  {
    const auto toOwn = [&](std::size_t end) {
      return rectification->ToOwnColumn((*sample.columns)[end], trajectory.stack);
    };
    seen.columns = { std::min(toOwn(0), toOwn(1)), std::max(toOwn(0), toOwn(1)) };
  }
  if (const Trajectory & filtered = GetFiltered(trajectory); filtered.orbit && filtered.orbit->FacesBeam())
    Weigh(filtered, skipped, seen);
}

void ViewWeights::Weigh(const Trajectory & trajectory,
                        const std::set<std::size_t> & skipped,
                        const SampleExtent & sample)
{
  const std::vector<double> & angles = trajectory.orbit->angles;
  const AngularCoverage turn(angles, skipped, 2 * Pi);
  const AngularCoverage bridged(angles, skipped, 2 * Pi, WidestBridge);

  const bool isTilted = IsTilted(trajectory);
  if (const Cut cut = FindCut(trajectory, sample, turn.GetMissing() <= Pi / 2); cut != Cut::None)
  {
    // For a sample that is cut off anyway, opposite views are of more use for a wedge than for a narrow rim.
    const Overlap own(trajectory);
    const bool rimCounts = cut == Cut::AtNearEdge || own.near < 0.6 * own.far;
    if (own.near <= 0)
      warnings.emplace_back("The axis lies off the detector in some rows, so the sample's middle is not measured.");
    else if (rimCounts ? turn.GetMissing() <= Pi / 2 : (isTilted ? turn : bridged).wedges.empty())
      overlap = own;
    else
      warnings.emplace_back("The sample reaches past the detector's nearer edge, and only a full turn would measure "
                            "the rest. Values are right only within the radius that every view sees.");
  }

  // Partner weights are approximate in a cone, so they are kept for gaps that are too wide to bridge.
  if (overlap || (isTilted && trajectory.IsCone() && !turn.wedges.empty() && bridged.wedges.empty()))
    Bridge(bridged, "turn");
  // Opposite views fill a gap exactly, but share out an even turn unevenly where their angles jitter.
  else if (!isTilted && !trajectory.IsCone() && !(turn.wedges.empty() && turn.widestBridgedGap < 4.01 * turn.usualStep))
    Bridge(AngularCoverage(angles, skipped, Pi), "half turn");
  else if (turn.wedges.empty())
    Bridge(turn, "turn");
  else if (isTilted)
  {
    shares = turn.shares;
    partners.emplace(angles, turn, trajectory.GetTilt());
    warnings.push_back(fmt::format("The angles leave {:.3g} degrees of the turn unseen. Under tilt, no view then "
                                   "measures {:.2g}% of the frequencies that a full turn would.",
                                   Degrees(turn.GetMissing()), 100 * partners->GetMissingShare()));
  }
  else
    WeighShortScan(trajectory, skipped, turn);

  if (overlap && isTilted)
    WarnOfUnseenRim(trajectory, sample);
  if (const double turns = CountTurns(angles); turns > 1.5)
    warnings.push_back(fmt::format(
      "The views cover {:.1f} turns, which are averaged. A sample that moved or changed is blurred.", turns));
}

void ViewWeights::Bridge(const AngularCoverage & coverage, const char * ofWhat)
{
  shares = coverage.shares;
  if (!coverage.wedges.empty())
    warnings.push_back(fmt::format("The angles leave a wedge of {:.3g} degrees of the {} unseen.",
                                   Degrees(coverage.GetMissing()), ofWhat));
  if (coverage.widestBridgedGap > coverage.smallGap)
    warnings.push_back(
      fmt::format("The angles leave a gap of {:.3g} degrees, for which the views at its edges stand in.",
                  Degrees(coverage.widestBridgedGap)));
}

void ViewWeights::WarnOfUnseenRim(const Trajectory & trajectory, const SampleExtent & sample)
{
  // While a point is past the nearer edge, it has a wedge of its own.
  const double center = trajectory.center[0];
  const double rim = std::max(center - (*sample.columns)[0], (*sample.columns)[1] - center);
  AngularCoverage seen({}, {}, 2 * Pi);
  seen.wedges = { { 0, 2 * std::acos(std::min(overlap->near / rim, 1.0)) } };
  if (const double missing = PartnerWeights({}, seen, trajectory.GetTilt()).GetMissingShare(); missing > 0.1)
    warnings.push_back(fmt::format(
      "With this offset axis, the sample's rim is out of view for {:.0f} degrees of the turn. Under tilt, no view then "
      "measures {:.0f}% of its frequencies, which leaves radial streaks. A wider overlap has fewer.",
      Degrees(seen.GetMissing()), 100 * missing));
}

void ViewWeights::WeighShortScan(const Trajectory & trajectory,
                                 const std::set<std::size_t> & skipped,
                                 const AngularCoverage & turn)
{
  const Arc arc(trajectory.orbit->angles, skipped);
  // Parker's weights share out the rays that are measured twice. Less than a half turn has few such.
  isShortScan = arc.span >= Pi;
  shares = arc.widths;
  std::ranges::transform(shares, shares.begin(), [](double width) { return width / Pi; });

  const double reach = std::max(Overlap(trajectory).near, 0.0) * trajectory.pixelSize[0];
  if (!isShortScan)
    warnings.push_back(
      fmt::format("The angles span only {:.4g} degrees, as in tomosynthesis, so no view measures {:.0f}% of the "
                  "frequencies. Values are too low, and detail is smeared along the beam.",
                  Degrees(arc.span), 100 * (1 - arc.span / Pi)));
  else if (const double needed = Pi + 2 * std::atan(reach / trajectory.orbit->cone->sourceToDetector);
           arc.span < needed)
    warnings.push_back(fmt::format("The angles span {:.4g} degrees, and this fan needs {:.4g} to measure every ray.",
                                   Degrees(arc.span), Degrees(needed)));
  if (turn.wedges.size() > 1)
    warnings.push_back(fmt::format("The angles leave {:.3g} degrees within their range unseen, for which the views at "
                                   "the edges stand in.",
                                   Degrees(turn.GetMissing() + arc.span - 2 * Pi)));
}

bool ViewWeights::FilterAlike(const ViewWeights & other) const
{
  const auto getTilt = [](const ViewWeights & weights) { return weights.partners ? weights.partners->tilt : 0; };
  return !rectification && !overlap && !other.overlap && getTilt(*this) == getTilt(other) && shares == other.shares;
}

void ViewWeights::Verify() const
{
  if (shares.empty())
    Fail("Filtered backprojection needs views on a circle about the sample, and a detector that the rays do not graze. "
         "Other scans need an iterative algorithm.");
}

} // namespace lamino
