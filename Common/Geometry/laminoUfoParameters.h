#pragma once

#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** The parameters of UFO's kernels `lamino_bp_generic` and `lamino_bp_varied`, under their names there.
 * Angles are in radians and lengths in pixels. */
struct UfoParameters
{
  /** pi/2 for tomography. */
  double theta = 0;
  double psi = 0;
  std::vector<double> phi;
  double proj_ox = 0;
  double proj_oy = 0;
  double proj_ox_variation = 0;
  std::size_t vol_sx = 0;
  std::size_t vol_sy = 0;
  std::size_t vol_sz = 0;
  double vol_ox = 0;
  double vol_oy = 0;
  double vol_oz = 0;
  double z_spacing = 1;

  /** The geometry, for projections with a spacing of 1. */
  Geometry::Pointer MakeGeometry() const;

  /** A grid whose voxels have UFO's indices. Its z axis points down. */
  VolumeImage::Pointer MakeVolumeGrid() const;
};

} // namespace lamino
#pragma GCC visibility pop
