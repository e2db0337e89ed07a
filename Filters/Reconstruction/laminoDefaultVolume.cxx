#include "laminoDefaultVolume.h"

#include "laminoVolumeGrid.h"

namespace lamino
{

bool DefaultVolume::MayMissSample(const Trajectory & trajectory)
{
  const auto & region = trajectory.stack;
  const auto corners = GetCorners(region);
  return trajectory.orbit &&
         (IsFlatSample(trajectory) || std::abs(trajectory.center[1] - (corners[0][1] + corners[3][1]) / 2) > 1);
}

DefaultVolume::DefaultVolume(const Trajectory & trajectory,
                             const ViewWeights & weights,
                             const std::array<double, 3> & voxelSize,
                             double usualHeight)
  : size(GetDefaultVolumeSize(trajectory, voxelSize))
  , height(usualHeight)
  , m_SliceThickness(voxelSize[2])
{
  if (!weights.overlap || !trajectory.orbit)
    return;
  const Trajectory & filtered = weights.GetFiltered(trajectory);
  // As many voxels on each side, so that the others stay where they were.
  const double added = (weights.overlap->far - weights.overlap->near) / 2 * filtered.pixelSize[0];
  for (unsigned int axis = 0; axis < 2; ++axis)
    size[axis] += 2 * static_cast<std::size_t>(
                        std::clamp(std::ceil(added / filtered.GetMagnification() / voxelSize[axis] - 1e-6), 0.0, 1e9));
}

bool DefaultVolume::Hold(const SampleExtent & sample)
{
  const double halfDepth = static_cast<double>(size[2]) * m_SliceThickness / 2;
  if (!sample.heights || ((*sample.heights)[0] >= height - halfDepth && (*sample.heights)[1] <= height + halfDepth))
    return false;
  Enclose(sample);
  return true;
}

void DefaultVolume::Enclose(const SampleExtent & sample)
{
  const double halfDepth = static_cast<double>(size[2]) * m_SliceThickness / 2;
  // The views show the least that the sample reaches.
  const auto [lowest, highest] = *sample.heights;
  const double needed = 0.6 * (highest - lowest) + 2 * sample.resolution;
  height += std::round(((lowest + highest) / 2 - height) / m_SliceThickness) * m_SliceThickness;
  size[2] += 2 * static_cast<std::size_t>(std::clamp(std::ceil((needed - halfDepth) / m_SliceThickness), 0.0, 1e9));
}

} // namespace lamino
