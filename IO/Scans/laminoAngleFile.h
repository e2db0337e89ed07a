#pragma once

#include "laminoAngles.h"

namespace lamino
{

/** Reads one angle per line, or a column of a table, as docs/scans.md describes. `column` is a heading, a number from
 * 1, or empty. Throws, with the line, for what can be read in more than one way. */
StatedAngles ReadAngleFile(const std::string & fileName, const std::string & column = {});

} // namespace lamino
