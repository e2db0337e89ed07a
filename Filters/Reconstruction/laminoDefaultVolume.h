#pragma once

#include "laminoViewWeights.h"

namespace lamino
{

/** The default volume of docs/geometry.md, once the views have shown where the sample is. */
struct DefaultVolume
{
  /** Whether the sample can lie above or below the volume that the geometry alone gives. */
  static bool MayMissSample(const Trajectory & trajectory);

  /** For voxels of `voxelSize`, around `usualHeight`. It grows to the field that an offset axis measures. */
  DefaultVolume(const Trajectory & trajectory,
                const ViewWeights & weights,
                const std::array<double, 3> & voxelSize,
                double usualHeight = 0);

  /** Moves and deepens it by whole voxels, if it does not hold the sample yet. Says whether it had to. */
  bool Hold(const SampleExtent & sample);

  /** Centres it on a sample whose heights are known, and deepens it to leave a margin. */
  void Enclose(const SampleExtent & sample);

  VolumeImage::SizeType size;
  /** The physical z of its middle. */
  double height;

private:
  double m_SliceThickness;
};

} // namespace lamino
