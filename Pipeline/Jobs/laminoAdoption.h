#pragma once

#include "laminoReconstruction.h"

namespace lamino
{

/** Replaces what `options` leave open by what was found, so that they need no search and make the same volume again. */
void Adopt(const Alignment & found, ReconstructionOptions & options);

/** A sentence on how to go on after a search that failed. */
std::string Advise(const AxisOptions & axis);

} // namespace lamino
