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

VolumeImage::DirectionType ToDirection(const Rotation & rotation)
{
  auto direction = VolumeImage::DirectionType::GetIdentity();
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    if (!std::isfinite(rotation[axis]))
      Fail(fmt::format("The volume's rotation is {}, but must be finite.", rotation[axis]));
    const unsigned int from = (axis + 1) % 3;
    const unsigned int to = (axis + 2) % 3;
    auto turn = VolumeImage::DirectionType::GetIdentity();
    turn(from, from) = turn(to, to) = std::cos(rotation[axis]);
    turn(to, from) = std::sin(rotation[axis]);
    turn(from, to) = -turn(to, from);
    direction = turn * direction;
  }
  return direction;
}

Rotation ToRotation(const VolumeImage::DirectionType & direction)
{
  return { std::atan2(direction(2, 1), direction(2, 2)), std::asin(std::clamp(-direction(2, 0), -1.0, 1.0)),
           std::atan2(direction(1, 0), direction(0, 0)) };
}

VolumeImage::Pointer MakeVolumeGrid(const VolumeImage::SizeType & size,
                                    const std::array<double, 3> & voxelSize,
                                    const std::array<double, 3> & offset,
                                    const Rotation & rotation)
{
  VolumeImage::SpacingType toMiddle;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    if (!(voxelSize[axis] > 0 && std::isfinite(voxelSize[axis])))
      Fail(fmt::format("The voxel size is {}, but must be positive and finite.", voxelSize[axis]));
    if (size[axis] < 1 || size[axis] > MaxVoxelsPerAxis)
      Fail(fmt::format("The volume's size is {}, but each axis must have 1 to {} voxels.", fmt::join(size, " x "),
                       MaxVoxelsPerAxis));
    if (!std::isfinite(offset[axis]))
      Fail(fmt::format("The volume's offset is {}, but must be finite.", offset[axis]));
    toMiddle[axis] = (static_cast<double>(size[axis]) - 1) / 2 * voxelSize[axis];
  }
  auto grid = VolumeImage::New();
  grid->SetLargestPossibleRegion(VolumeImage::RegionType(size));
  grid->SetSpacing(voxelSize.data());
  grid->SetDirection(ToDirection(rotation));
  grid->SetOrigin(VolumeImage::PointType(offset.data()) - grid->GetDirection() * toMiddle);
  return grid;
}

std::array<double, 2> GetHeights(const itk::ImageBase<3> & volume)
{
  std::array<double, 2> heights{ HUGE_VAL, -HUGE_VAL };
  for (const auto & corner : GetCorners(volume.GetLargestPossibleRegion()))
  {
    const double z =
      volume.TransformContinuousIndexToPhysicalPoint<double>(itk::ContinuousIndex<double, 3>(corner.data()))[2];
    heights = { std::min(heights[0], z), std::max(heights[1], z) };
  }
  return heights;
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

Rotation TurnTowards(const itk::Vector<double, 3> & normal)
{
  return { std::asin(-normal[1] / normal.GetNorm()), std::atan2(normal[0], normal[2]), 0 };
}

} // namespace lamino
