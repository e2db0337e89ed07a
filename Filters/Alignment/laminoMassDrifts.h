#pragma once

#include "laminoSlowDrifts.h"
#include "laminoViewLevel.h"

namespace lamino
{

struct Drift
{
  /** For each view, in pixels of the original stack. */
  vnl_vector<double> shifts;
  double uncertainty;
};

/** The slow drifts of du and dv, as the sample's mass shows them whatever its shape (Helgason and Ludwig's conditions).
 *
 * The centre of mass of a still sample follows a sinusoid, and in tomography each row keeps its sum.
 * Both are empty if the sample leaves the views at a side. `shifts` are those found so far, beyond the trajectory's. */
std::array<std::optional<Drift>, 2> MeasureMassDrifts(const ViewLevel & level,
                                                      const Trajectory & trajectory,
                                                      const std::vector<Shift> & shifts,
                                                      const std::set<std::size_t> & blankViews,
                                                      const SlowDrifts & slow);

} // namespace lamino
