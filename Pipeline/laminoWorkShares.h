#pragma once

#include "laminoDevice.h"

namespace lamino
{

/** Voxel updates per second in a short backprojection. */
double MeasureSpeed(const Device::Pointer & device);

/** How many of `slices` each device makes. Each also has to filter the scan, so one with less than a tenth of the
 * best speed gets none. */
std::vector<std::size_t> ShareSlices(std::size_t slices, std::vector<double> speeds);

} // namespace lamino
