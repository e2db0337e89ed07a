#include "laminoSeam.h"

#include "laminoArithmetic.h"

#include <algorithm>
#include <cmath>

namespace lamino
{

Seam::Seam(const std::vector<double> & angles, const std::set<std::size_t> & skipped)
  : m_Count(angles.size())
{
  const auto wrap = [](double angle) { return angle - 2 * Pi * std::floor(angle / (2 * Pi)); };
  for (std::size_t view = 0; view < angles.size(); ++view)
    if (skipped.count(view) == 0)
      m_Views.emplace_back(wrap(angles[view]), view);
  std::sort(m_Views.begin(), m_Views.end());
  // The scan starts after its widest gap.
  double widest = 0;
  double start = 0;
  for (std::size_t index = 0; index < m_Views.size(); ++index)
    if (const double gap = wrap(m_Views[index].first - (index > 0 ? m_Views[index - 1] : m_Views.back()).first);
        gap > widest)
    {
      widest = gap;
      start = m_Views[index].first;
    }
  const double span = 2 * Pi - widest;
  m_IsClosed = m_Views.size() >= 8 && widest > 0 && span * (1 + 4 / static_cast<double>(m_Views.size())) >= Pi;
  for (auto & [angle, view] : m_Views)
    angle = wrap(angle - start) - (span - Pi) / 2;
}

std::vector<std::vector<double>> Seam::GetWeights(std::size_t width) const
{
  std::vector<std::vector<double>> weights(2, std::vector<double>(m_Count));
  for (std::size_t side = 0; side < 2; ++side)
  {
    auto views = m_Views;
    for (auto & [angle, view] : views)
      angle -= Pi * static_cast<double>(side);
    std::sort(views.begin(), views.end(),
              [](const auto & left, const auto & right) { return std::abs(left.first) < std::abs(right.first); });
    // A straight line through the nearest views, as long as the sample's rim moves by no more than a few pixels.
    std::size_t count = 3;
    while (count < views.size() && std::abs(views[count].first) * static_cast<double>(width) / 2 < 3)
      ++count;
    views.resize(count);
    double mean = 0;
    double spread = 1e-12;
    for (const auto & [angle, view] : views)
      mean += angle / static_cast<double>(count);
    for (const auto & [angle, view] : views)
      spread += (angle - mean) * (angle - mean);
    for (const auto & [angle, view] : views)
      weights[side][view] = 1 / static_cast<double>(count) - mean * (angle - mean) / spread;
  }
  return weights;
}

} // namespace lamino
