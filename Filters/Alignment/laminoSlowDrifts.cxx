#include "laminoSlowDrifts.h"

#include "laminoSampleExtent.h"
#include "laminoViewShares.h"

#include <vnl/algo/vnl_svd.h>

namespace lamino
{

SlowDrifts::SlowDrifts(const Trajectory & trajectory, const std::set<std::size_t> & blankViews)
{
  std::vector<double> azimuths;
  for (const ViewMatrix & matrix : trajectory.matrices)
  {
    const ViewMatrix centered = CenterOnOrigin(matrix);
    const auto ray =
      itk::CrossProduct(itk::Vector<double, 3>(centered[0].data()), itk::Vector<double, 3>(centered[1].data()));
    azimuths.push_back(std::atan2(ray[0], ray[1]));
  }
  m_IsFullTurn = lamino::IsFullTurn(azimuths, blankViews, WidestBridge);
  // Opposite views that mirror each other show the even harmonics of du, and the odd ones of dv.
  const std::size_t stride = m_IsFullTurn && !Field(trajectory).isTilted ? 2 : 1;
  const std::size_t highest = std::clamp<std::size_t>(azimuths.size() / 7, 3, 16);
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    vnl_matrix<double> waves(azimuths.size(), 2 * highest + 2, 0);
    for (std::size_t view = 0; view < azimuths.size(); ++view)
      for (std::size_t order = m_IsFullTurn && axis == 0 ? 1 : 0; order <= highest && !blankViews.contains(view);
           order += stride)
      {
        waves(view, 2 * order) = std::cos(static_cast<double>(order) * azimuths[view]);
        waves(view, 2 * order + 1) = std::sin(static_cast<double>(order) * azimuths[view]);
      }
    // Over an arc, many harmonics are nearly sums of the others.
    const vnl_svd<double> parts(waves, 0.03 * std::sqrt(azimuths.size()));
    m_Bases[axis] = parts.U().get_n_columns(0, parts.rank());
  }
}

vnl_vector<double> SlowDrifts::MakeProbe(std::size_t axis) const
{
  const auto probe = m_Bases[axis] * vnl_vector<double>(m_Bases[axis].cols(), 1);
  return probe / std::max(probe.rms(), 1e-9);
}

} // namespace lamino
