#pragma once

#include "laminoTrajectory.h"

#include <set>
#include <vnl/vnl_matrix.h>

namespace lamino
{

/** The drifts that change so slowly with the angle that a warped sample with faint halos gives nearly the same views.
 * Axis 0 is along the rows, and axis 1 down the columns. */
class SlowDrifts
{
public:
  SlowDrifts(const Trajectory & trajectory, const std::set<std::size_t> & blankViews);

  /** Their part of a number for each view. */
  vnl_vector<double> Extract(std::size_t axis, const vnl_vector<double> & shifts) const
  {
    return m_Bases[axis] * (shifts * m_Bases[axis]);
  }

  /** One that has some of each, with an RMS of 1. */
  vnl_vector<double> MakeProbe(std::size_t axis) const;

  /** The share of white noise, by its RMS, that Extract() lets through. */
  double GetNoiseShare(std::size_t axis) const
  {
    return m_Bases[axis].frobenius_norm() / std::sqrt(m_Bases[axis].rows());
  }

  /** Then the views show the centre, which is not among these. */
  bool IsFullTurn() const { return m_IsFullTurn; }

private:
  bool m_IsFullTurn;
  /** Orthonormal columns, with a row for each view. */
  std::array<vnl_matrix<double>, 2> m_Bases;
};

} // namespace lamino
