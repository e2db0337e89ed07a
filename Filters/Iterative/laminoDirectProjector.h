#pragma once

#include "laminoLinearOperator.h"

namespace lamino
{

/** Some voxels, and the rays of some pixels through them. */
struct RayGrid
{
  using Region = itk::ImageRegion<3>;

  /** The operator of MakeProjector(). */
  LinearOperator::Pointer MakeProjector(const Device::Pointer & device, std::size_t raysPerDetector) const;

  /** One for each view of `stack`. */
  std::vector<ViewMatrix> matrices;
  Region stack;
  Region grid;
  VolumeImage::SpacingType spacing;
};

} // namespace lamino
