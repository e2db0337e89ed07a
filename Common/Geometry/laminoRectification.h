#pragma once

#include "laminoTrajectory.h"

#include <vnl/vnl_matrix_fixed.h>

namespace lamino
{

/** A virtual detector for views on a circular orbit. It faces the beam, and its rows run along the orbit, as filtered
 * backprojection needs. It sees the same rays as the real one, and samples them as finely. */
struct Rectification
{
  /** From (u, v, 1) on the virtual detector to a multiple of the same on the real one. */
  using Homography = vnl_matrix_fixed<double, 3, 3>;

  /** Empty if the detector is such a one already, or the views lie on no circle. */
  static std::optional<Rectification> Find(const Trajectory & real);

  /** The virtual column that a real one crosses the middle row in, on average over the views. */
  double ToOwnColumn(double column, const itk::ImageRegion<3> & real) const;

  /** Its orbit has the circle's axis for z. Its matrices map the same physical points as the real ones. */
  Trajectory trajectory;
  std::vector<Homography> homographies;
};

} // namespace lamino
