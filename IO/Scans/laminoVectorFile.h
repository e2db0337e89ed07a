#pragma once

#include "laminoTrajectory.h"

#include <optional>
#include <string>

namespace lamino
{

/** Reads a table like an angle file's, with ASTRA's twelve or six numbers per view. Unless `isCone` says, the first
 * vectors are rays if they all have a length of 1, and else sources. */
ViewVectors ReadVectorFile(const std::string & fileName, std::optional<bool> isCone = {});

} // namespace lamino
