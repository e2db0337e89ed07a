#pragma once

#include "laminoDeviceInfo.h"
#include "laminoProgramSource.h"

#include <optional>

namespace lamino
{

/** How far positions on the detector move per voxel, in a set of views. Each entry is (x, y, z) for u and for v. */
using VoxelSteps = std::vector<std::array<std::array<double, 3>, 2>>;

/** Strips of zeros on each side of a view in BackprojectStrips.cl. */
constexpr std::size_t ZeroStrips = 2;

/** Rows of voxels per work-item in BackprojectVoxels.cl. */
constexpr std::size_t VoxelRuns = 8;

enum class BackprojectionMethod
{
  Tiles,
  Strips,
  Voxels
};

struct Beam
{
  bool isCone = false;
  bool weighsByDepth = false;
  /** The most that the depth changes per voxel along y, as a share of itself. */
  double bend = 0;
};

/** A specialisation of one of the backprojection kernels. */
struct BackprojectionPlan
{
  BackprojectionMethod method;
  ProgramSource source;
  /** The voxels of a work-group. A work-item takes all of them along z. */
  WorkShape block;
  std::size_t viewsPerLaunch;
  /** Zeros at each end of a strip, or around a view. */
  std::size_t margin = 0;
  /** Voxels that one vector holds. */
  std::size_t lanes = 1;
  bool isFlat = false;
};

/** A plan for BackprojectTiles.cl with work-groups of at most `maxItems`, if any tile fits in local memory.
 * The steps of v along z must not be negative. */
std::optional<BackprojectionPlan> PlanTiles(
  const DeviceInfo & device, const VoxelSteps & steps, const Beam & beam, std::size_t slices, std::size_t maxItems);

/** A plan for BackprojectStrips.cl, which takes every parallel beam on every device. */
BackprojectionPlan PlanStrips(const DeviceInfo & device, const VoxelSteps & steps, std::size_t slices);

/** A plan for BackprojectVoxels.cl. `isFlat` is as IsFlat() says. No voxel falls more than `overhang` columns off the
 * detector. */
BackprojectionPlan PlanVoxels(const DeviceInfo & device,
                              const Beam & beam,
                              bool isFlat,
                              std::optional<std::size_t> overhang);

} // namespace lamino
