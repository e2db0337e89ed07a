#pragma once

#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** An image without pixels that says where a volume's voxels lie: `size` of them, centred on `offset`.
 * Lengths are in the unit of the projections' spacing. */
VolumeImage::Pointer MakeVolumeGrid(const VolumeImage::SizeType & size,
                                    const std::array<double, 3> & voxelSize = { 1, 1, 1 },
                                    const std::array<double, 3> & offset = { 0, 0, 0 });

/** The number of voxels that cover the field of view when each is `voxelSize` large. */
VolumeImage::SizeType GetDefaultVolumeSize(const Trajectory & trajectory, const std::array<double, 3> & voxelSize);

/** Whether the tilt is 10 degrees or more, which nobody chooses for a sample that is not flat. */
bool IsFlatSample(const Trajectory & trajectory);

} // namespace lamino
#pragma GCC visibility pop
