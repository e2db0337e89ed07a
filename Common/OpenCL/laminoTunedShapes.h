#pragma once

#include "laminoOpenCLUtil.h"

#include <map>

namespace lamino
{

/** Work-group shapes that were measured on a device, by the names that `lamino tune` prints. */
using TunedShapes = std::map<std::string, WorkShape>;

/** Those stored for devices of this name. They lie in the kernel cache, and are empty if that is lost or damaged. */
TunedShapes LoadTunedShapes(const std::string & device);

/** Throws if they cannot be stored. */
void StoreTunedShapes(const std::string & device, const TunedShapes & shapes);

} // namespace lamino
