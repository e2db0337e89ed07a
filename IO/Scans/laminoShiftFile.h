#pragma once

#include "laminoPendingOutput.h"
#include "laminoScanOptions.h"

namespace lamino
{

/** Those that `beam` has or names, or none. Throws unless they number `views`. */
std::vector<Shift> ReadShifts(const BeamOptions & beam, std::size_t views);

/** A table that ReadShifts() takes. The caller commits it. */
void WriteShifts(const std::vector<Shift> & shifts, const PendingOutput & output);

} // namespace lamino
