#pragma once

#include "laminoViewLevel.h"

namespace lamino
{

/** How far views jump against their neighbours in angle, as the RMS of both directions in pixels of the original
 * stack. It is 0 unless that is far more than noise and the sample's turning explain. `shares` are 0 for views to leave
 * out. */
double MeasureJitter(const ViewLevel & level, const std::vector<double> & angles, const std::vector<double> & shares);

} // namespace lamino
