#pragma once

#include "laminoFrameSource.h"

namespace lamino
{

/** A streaming source of a volume in any format that a scan or an output has, with the file's spacing, origin and
 * direction. A volume without an origin has its middle on the axis. */
FrameSource<float>::Pointer OpenVolume(const std::string & path);

} // namespace lamino
