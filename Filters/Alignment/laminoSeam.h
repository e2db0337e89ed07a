#pragma once

#include <set>
#include <vector>

namespace lamino
{

/** Where the two ends of a scan of a half turn or more face each other. */
class Seam
{
public:
  /** `angles` are in radians.  */
  Seam(const std::vector<double> & angles, const std::set<std::size_t> & skipped);

  /** Whether the views span enough for that. */
  bool IsClosed() const { return m_IsClosed; }

  /** How far the views on either side of the seam are apart, in radians. */
  double GetGap() const { return m_Gap; }

  /** The weight of each view in two sums of views that are just opposite, from views up to `reach` radians away, or
   * else from the `fewest` nearest. */
  std::vector<std::vector<double>> GetWeights(double reach, std::size_t fewest) const;

private:
  void AddView(double at, double reach, std::size_t fewest, std::vector<double> & weights) const;

  /** Each view's angle from the first of the two, and its index. */
  std::vector<std::pair<double, std::size_t>> m_Views;
  std::size_t m_Count;
  bool m_IsClosed;
  double m_Gap;
  /** The angle that is seen from both sides. */
  double m_Overlap;
};

} // namespace lamino
