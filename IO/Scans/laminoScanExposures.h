#pragma once

#include "laminoExposures.h"
#include "laminoScanContents.h"

namespace lamino
{

/** From the frames' logs, for all stored views. It drops the darks of other exposure times than the views' and flats',
 * and adds notes and warnings. */
Exposures WorkOutExposures(ScanContents & contents);

} // namespace lamino
