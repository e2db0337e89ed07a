#pragma once

#include "laminoCalibration.h"
#include "laminoFrameSource.h"
#include "laminoScanContents.h"

namespace lamino
{

/** A streaming source of a volume in any format that a scan or an output has, with the file's spacing, origin and
 * direction. A volume without an origin has its middle on the axis. */
FrameSource<float>::Pointer OpenVolume(const std::string & path);

/** What such a file states, with its unit. `contents` are those of `path`. */
Calibration ReadCalibration(const std::string & path, const ScanContents & contents);

} // namespace lamino
