#include "laminoVolumeGrid.h"

#include "laminoError.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

constexpr itk::SizeValueType MaxVoxelsPerAxis = 1U << 20U;

} // namespace

VolumeImage::Pointer MakeVolumeGrid(const VolumeImage::SizeType & size,
                                    const std::array<double, 3> & voxelSize,
                                    const std::array<double, 3> & offset)
{
  VolumeImage::PointType origin;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    if (!(voxelSize[axis] > 0 && std::isfinite(voxelSize[axis])))
      Fail(fmt::format("The voxel size is {}, but must be positive and finite.", voxelSize[axis]));
    if (size[axis] < 1 || size[axis] > MaxVoxelsPerAxis)
      Fail(fmt::format("The volume's size is {}, but each axis must have 1 to {} voxels.", fmt::join(size, " x "),
                       MaxVoxelsPerAxis));
    if (!std::isfinite(offset[axis]))
      Fail(fmt::format("The volume's offset is {}, but must be finite.", offset[axis]));
    origin[axis] = offset[axis] - (static_cast<double>(size[axis]) - 1) / 2 * voxelSize[axis];
  }
  auto grid = VolumeImage::New();
  grid->SetLargestPossibleRegion(VolumeImage::RegionType(size));
  grid->SetSpacing(voxelSize.data());
  grid->SetOrigin(origin);
  return grid;
}

bool IsFlatSample(const Trajectory & trajectory)
{
  return std::abs(trajectory.GetTilt()) >= FlatSampleTilt;
}

VolumeImage::SizeType GetDefaultVolumeSize(const Trajectory & trajectory, const std::array<double, 3> & voxelSize)
{
  const auto & detector = trajectory.stack.GetSize();
  const auto pixelSize = itk::Vector<double, 2>(trajectory.pixelSize.data()) / trajectory.GetMagnification();
  const double width = static_cast<double>(detector[0]) * pixelSize[0];
  double depth = static_cast<double>(detector[1]) * pixelSize[1] / std::cos(trajectory.GetTilt());
  if (IsFlatSample(trajectory))
    depth = std::min(depth, std::floor(static_cast<double>(detector[0]) / 4) * pixelSize[0]);

  // fmax also turns the NaN of a bad voxel size into a count, so that MakeVolumeGrid gets to name the cause.
  const auto count = [](double voxels) {
    return static_cast<itk::SizeValueType>(std::fmin(std::fmax(std::round(voxels), 1), 1e18));
  };
  return { { count(width / voxelSize[0]), count(width / voxelSize[1]), count(depth / voxelSize[2]) } };
}

} // namespace lamino
