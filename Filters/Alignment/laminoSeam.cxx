#include "laminoSeam.h"

#include "laminoArithmetic.h"
#include "laminoViewShares.h"

#include <algorithm>
#include <cmath>

namespace lamino
{

Seam::Seam(const std::vector<double> & angles, const std::set<std::size_t> & skipped)
  : m_Count(angles.size())
{
  const Arc arc(angles, skipped);
  for (std::size_t view = 0; view < angles.size(); ++view)
    if (arc.widths[view] > 0)
      m_Views.emplace_back(arc.positions[view] - (arc.span - Pi) / 2, view);
  const double step = arc.span / static_cast<double>(std::max<std::size_t>(m_Views.size(), 1));
  m_Overlap = std::max(arc.span - step - Pi, 0.0);
  m_Gap = std::max(Pi - (arc.span - step), m_Overlap > 0 ? step / 2 : 0);
  m_IsClosed = m_Views.size() >= 8 && arc.span * (1 + 3 / static_cast<double>(m_Views.size())) >= Pi;
}

void Seam::AddView(double at, double reach, std::size_t fewest, std::vector<double> & weights) const
{
  auto views = m_Views;
  for (auto & [angle, view] : views)
    angle -= at;
  std::ranges::sort(views,
                    [](const auto & left, const auto & right) { return std::abs(left.first) < std::abs(right.first); });
  // A straight line through the nearest views.
  std::size_t count = fewest;
  while (count < views.size() && std::abs(views[count].first) < reach)
    ++count;
  views.resize(count);
  double mean = 0;
  double spread = 1e-12;
  for (const auto & [angle, view] : views)
    mean += angle / static_cast<double>(count);
  for (const auto & [angle, view] : views)
    spread += (angle - mean) * (angle - mean);
  for (const auto & [angle, view] : views)
    weights[view] += 1 / static_cast<double>(count) - mean * (angle - mean) / spread;
}

std::vector<std::vector<double>> Seam::GetWeights(double reach, std::size_t fewest) const
{
  std::vector<std::vector<double>> weights(2, std::vector<double>(m_Count));
  // A sample may be out of view at any one angle.
  for (const double place : { -0.4, -0.2, 0.0, 0.2, 0.4 })
    for (std::size_t side = 0; side < 2; ++side)
      AddView(place * m_Overlap + Pi * static_cast<double>(side), reach, fewest, weights[side]);
  return weights;
}

} // namespace lamino
