#pragma once

#include "laminoArithmetic.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Radians about x, then y, then z. The axes are fixed, and each turn is right-handed. */
using Rotation = std::array<double, 3>;

/** The matrix Rz Ry Rx, whose columns are a turned grid's axes, and the way back. */
VolumeImage::DirectionType ToDirection(const Rotation & rotation);
Rotation ToRotation(const VolumeImage::DirectionType & direction);

/** An image without pixels that says where a volume's voxels lie: `size` of them, centred on `offset` and turned about
 * that. Lengths are in the unit of the projections' spacing. */
VolumeImage::Pointer MakeVolumeGrid(const VolumeImage::SizeType & size,
                                    const std::array<double, 3> & voxelSize = { 1, 1, 1 },
                                    const std::array<double, 3> & offset = { 0, 0, 0 },
                                    const Rotation & rotation = { 0, 0, 0 });

/** The physical z of the lowest and highest voxel's middle. */
std::array<double, 2> GetHeights(const itk::ImageBase<3> & volume);

/** The number of voxels that cover the field of view when each is `voxelSize` large. */
VolumeImage::SizeType GetDefaultVolumeSize(const Trajectory & trajectory, const std::array<double, 3> & voxelSize);

/** Nobody chooses this tilt or more for a sample that is not flat. */
constexpr double FlatSampleTilt = Radians(10) - 1e-9;
bool IsFlatSample(const Trajectory & trajectory);

/** The rotation about x and then y that turns z into `normal`. */
Rotation TurnTowards(const itk::Vector<double, 3> & normal);

} // namespace lamino
#pragma GCC visibility pop
