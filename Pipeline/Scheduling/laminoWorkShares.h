#pragma once

#include "laminoDevice.h"
#include "laminoProgress.h"

namespace lamino
{

/** Voxel updates per second in a short backprojection. */
double MeasureSpeed(const Device::Pointer & device);

/** How many of `slices` each device makes. Each also has to filter the scan, so one with less than a tenth of the
 * best speed gets none. */
std::vector<std::size_t> ShareSlices(std::size_t slices, std::vector<double> speeds);

/** Calls `work` with the index of each share of slices, on a thread each, and `progress` on this one. When any of them
 * throws, the others are stopped at their next report of progress. */
void RunShares(const std::vector<std::vector<std::size_t>> & shares,
               const std::function<void(std::size_t, const ProgressCallback &)> & work,
               const ProgressCallback & progress);

} // namespace lamino
