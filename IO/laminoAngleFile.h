#pragma once

#include "laminoAngles.h"
#include "laminoViewVectors.h"

namespace lamino
{

/** Reads one angle per line, or a column of a table, as docs/scans.md describes. `column` is a heading, a number from
 * 1, or empty. Throws, with the line, for what can be read in more than one way. */
StatedAngles ReadAngleFile(const std::string & fileName, const std::string & column = {});

/** Reads a table of the same kind with ASTRA's twelve or six numbers per view. Unless `isCone` says, the first vectors
 * are rays if they all have a length of 1, and else sources. */
ViewVectors ReadVectorFile(const std::string & fileName, std::optional<bool> isCone = {});

} // namespace lamino
