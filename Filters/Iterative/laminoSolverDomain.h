#pragma once

#include "laminoSampleExtent.h"

namespace lamino
{

/** All that a solver has to model so that its volume comes out right: the parts of the sample that the volume's rays
 * cross on their way. Regions count the volume's own voxels. */
struct SolverDomain
{
  using Region = itk::ImageRegion<3>;

  /** Just the volume. */
  explicit SolverDomain(const Region & volume);

  /** `isWider` says that the sample goes on beside the volume. `padding` replaces the default rim along x and y. */
  SolverDomain(const Trajectory & trajectory,
               const itk::ImageBase<3> & volume,
               const SampleExtent & sample,
               bool isWider,
               std::optional<std::size_t> padding);

  bool HasSurroundings() const { return whole != padded; }

  /** The volume with a rim that takes up what a coarse grid cannot show. It is solved for, and then dropped. */
  Region padded;
  /** That and its surroundings. */
  Region whole;
  /** That and the next slice on each end where level rays pass between the two. Solving for such a slice would leave
   * the values open, so it counts as a copy of its neighbour. */
  Region continued;
  /** The voxels along each axis of a cell of the coarse grid, at most. */
  itk::Size<3> cell{ { 1, 1, 1 } };
  /** Whether the rays cross the slices, and so every row of the detector tells of the volume's surroundings. */
  bool isTilted = false;

private:
  void ChooseCell(const Region & volume, double fewVoxels, std::optional<std::size_t> padding);
};

} // namespace lamino
