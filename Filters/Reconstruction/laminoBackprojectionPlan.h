#pragma once

#include "laminoDeviceInfo.h"
#include "laminoProgramSource.h"

#include <itkSize.h>

#include <optional>

namespace lamino
{

/** How far positions on the detector move per voxel, in a set of views. Each entry is (x, y, z) for u and for v. */
using VoxelSteps = std::vector<std::array<std::array<double, 3>, 2>>;

/** Strips of zeros on each side of a view in BackprojectStrips.cl. */
constexpr std::size_t ZeroStrips = 2;

/** Rows of voxels per work-item in BackprojectVoxels.cl. */
constexpr std::size_t VoxelRuns = 8;

constexpr std::size_t MaxLineBlock = 128;

enum class BackprojectionMethod
{
  Tiles,
  Strips,
  Voxels
};

/** How the adjoint of RayProjector spreads the rays of a parallel view. */
struct RayFootprint
{
  /** How many columns away a ray can be and still reach a voxel. */
  double GetReach() const;

  /** How far a ray moves along the p and q of Rays.cl. Down the rows p grows. */
  std::array<double, 2> perColumn{ 0, 1 };
  std::array<double, 2> perRow{ 1, 0 };
  /** 0 leaves the view out. */
  double weight = 0;
};

struct Beam
{
  bool isCone = false;
  bool weighsByDepth = false;
  /** The most that the depth changes per voxel along each axis, as a share of itself. */
  std::array<double, 3> bends{};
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

/** The same with one of `footprints` per view in place of bilinear samples, if columns of voxels stay nearly upright.
 */
std::optional<BackprojectionPlan> PlanRayTiles(const DeviceInfo & device,
                                               const VoxelSteps & steps,
                                               const std::vector<RayFootprint> & footprints,
                                               std::size_t slices,
                                               std::size_t maxItems);

/** The same for a volume that IsFlat(). No block is more than `MaxLineBlock` voxels long. */
std::optional<BackprojectionPlan> PlanLine(const DeviceInfo & device,
                                           const VoxelSteps & steps,
                                           const Beam & beam,
                                           const itk::Size<3> & size,
                                           std::size_t maxItems);

/** A plan for BackprojectStrips.cl, which takes every parallel beam on every device. */
BackprojectionPlan PlanStrips(const DeviceInfo & device, const VoxelSteps & steps, std::size_t slices);

/** A plan for BackprojectVoxels.cl. `isFlat` is as IsFlat() says. No voxel falls more than `overhang` columns off the
 * detector. */
BackprojectionPlan PlanVoxels(const DeviceInfo & device,
                              const Beam & beam,
                              bool isFlat,
                              std::optional<std::size_t> overhang);

} // namespace lamino
