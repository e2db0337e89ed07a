#pragma once

#include "laminoGeometryEstimator.h"
#include "laminoViewLevel.h"

namespace lamino
{

/** Finds the plane in which a flat sample's detail lies, within about 12 degrees of the horizontal.
 *
 * It backprojects the views, and measures for each square of the slices how sharp it is at each height. In a flat
 * sample these profiles are copies of each other, shifted by a plane. `levels` start with the finest, and are used up
 * to `widest` columns. Empty if no plane stands out. */
std::optional<SamplePlane> FindSamplePlane(const std::vector<ViewLevel> & levels,
                                           const Trajectory & trajectory,
                                           std::size_t widest);

} // namespace lamino
