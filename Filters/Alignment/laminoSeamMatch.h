#pragma once

#include "laminoPoseFit.h"

namespace lamino
{

/** Finds the centre at which the slopes along the rows of two opposite views correlate best, within `range` columns of
 * `guess`. That takes fine detail, and no roll. Empty unless one centre stands out. */
std::optional<PoseFit> MatchSeam(const ViewLevel & pair, double guess, double range);

} // namespace lamino
