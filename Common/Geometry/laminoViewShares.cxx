#include "laminoViewShares.h"

#include "laminoError.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lamino
{
namespace
{

/** Wider than the rounding of angles stored as float, and far narrower than any scan's step. */
constexpr double SameAngle = 1e-5;

/** The views at one angle, and the gap to the next such stop around the circle. */
struct Stop
{
  std::vector<std::size_t> views;
  double angle = 0;
  double gap = 0;
};

std::vector<Stop> FindStops(const std::vector<double> & angles, const std::set<std::size_t> & skipped, double period)
{
  std::vector<std::pair<double, std::size_t>> sorted;
  for (std::size_t view = 0; view < angles.size(); ++view)
    if (!skipped.contains(view))
      sorted.emplace_back(angles[view] - period * std::floor((angles[view] + SameAngle) / period), view);
  std::ranges::sort(sorted);

  std::vector<Stop> stops;
  for (const auto & [angle, view] : sorted)
  {
    if (stops.empty() || angle - stops.back().angle > SameAngle)
      stops.push_back({ {}, angle });
    stops.back().views.push_back(view);
  }
  for (std::size_t index = 0; index < stops.size(); ++index)
    stops[index].gap =
      (index + 1 < stops.size() ? stops[index + 1].angle : stops[0].angle + period) - stops[index].angle;
  return stops;
}

/** The step in which most of the range is covered, once the few widest gaps are set aside as possible wedges.
 * A plain median would take the jitter between repeated turns for the step. */
double FindUsualStep(const std::vector<Stop> & stops)
{
  std::vector<double> gaps(stops.size());
  std::ranges::transform(stops, gaps.begin(), [](const Stop & stop) { return stop.gap; });
  std::ranges::sort(gaps);
  gaps.resize(gaps.size() - std::min(gaps.size() / 3, std::max<std::size_t>(2, gaps.size() / 20)));
  std::vector<double> covered(gaps.size());
  std::partial_sum(gaps.begin(), gaps.end(), covered.begin());
  return gaps[std::ranges::lower_bound(covered, covered.back() / 2) - covered.begin()];
}

} // namespace

AngularCoverage::AngularCoverage(const std::vector<double> & angles,
                                 const std::set<std::size_t> & skipped,
                                 double period,
                                 double bridged)
  : shares(angles.size())
{
  if (!skipped.empty() && *skipped.rbegin() >= angles.size())
    Fail("A skipped view is past the end of the stack.");
  if (skipped.size() == angles.size())
  {
    wedges.push_back({ 0, period });
    return;
  }
  usualStep = FindUsualStep(FindStops(angles, skipped, 2 * Pi));
  smallGap = std::max(4 * usualStep, std::min(16 * usualStep, Radians(10))) + SameAngle;

  std::vector<Stop> stops = FindStops(angles, skipped, period);
  for (Stop & stop : stops)
    if (stop.gap > std::max(smallGap, bridged + SameAngle))
    {
      wedges.push_back({ stop.angle + usualStep / 2, stop.angle + stop.gap - usualStep / 2 });
      stop.gap = usualStep;
    }
    else
      widestBridgedGap = std::max(widestBridgedGap, stop.gap);

  const Stop * previous = &stops.back();
  for (const Stop & stop : stops)
  {
    for (const std::size_t view : stop.views)
      shares[view] = (previous->gap + stop.gap) / 2 / period / static_cast<double>(stop.views.size());
    previous = &stop;
  }
}

double AngularCoverage::GetMissing() const
{
  return std::accumulate(wedges.begin(), wedges.end(), 0.0,
                         [](double sum, const auto & wedge) { return sum + wedge[1] - wedge[0]; });
}

bool IsFullTurn(const std::vector<double> & angles, const std::set<std::size_t> & skipped, double bridged)
{
  return AngularCoverage(angles, skipped, 2 * Pi, bridged).wedges.empty();
}

std::vector<double> ComputeViewShares(const std::vector<double> & angles,
                                      const std::set<std::size_t> & skipped,
                                      double bridged)
{
  return AngularCoverage(angles, skipped, IsFullTurn(angles, skipped, bridged) ? 2 * Pi : Pi, bridged).shares;
}

double CountTurns(const std::vector<double> & angles)
{
  double travel = 0;
  double path = 0;
  for (std::size_t view = 1; view < angles.size(); ++view)
  {
    const double step = std::remainder(angles[view] - angles[view - 1], 2 * Pi);
    // Golden-angle scans and return images take long steps, and measure nothing twice.
    if (std::abs(step) < Pi / 4)
      travel += step;
    path += std::abs(step);
  }
  return std::abs(travel) > 0.7 * path ? std::abs(travel) / (2 * Pi) : 0;
}

Arc::Arc(const std::vector<double> & angles, const std::set<std::size_t> & skipped)
  : positions(angles.size())
  , widths(angles.size())
{
  std::vector<Stop> stops = FindStops(angles, skipped, 2 * Pi);
  if (stops.size() < 2)
    return;
  std::rotate(
    stops.begin(),
    std::ranges::max_element(stops, [](const Stop & left, const Stop & right) { return left.gap < right.gap; }) + 1,
    stops.end());
  stops.back().gap = stops[stops.size() - 2].gap;
  double before = stops[0].gap;
  for (const Stop & stop : stops)
  {
    for (const std::size_t view : stop.views)
    {
      positions[view] = span + before / 2;
      widths[view] = (before + stop.gap) / 2 / static_cast<double>(stop.views.size());
    }
    span += (before + stop.gap) / 2;
    before = stop.gap;
  }
}

} // namespace lamino
