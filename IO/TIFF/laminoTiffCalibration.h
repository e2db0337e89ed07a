#pragma once

#include "laminoCalibration.h"
#include "laminoOmeXml.h"
#include "laminoTiffFile.h"

namespace lamino
{

/** What a directory's resolution tags, ImageJ's keys and `ome` state, without a printer's resolution.
 * Centimetres and inches become millimetres. */
Calibration ReadTiffCalibration(const TiffDirectory & tags, const std::optional<OmeXml> & ome);

} // namespace lamino
