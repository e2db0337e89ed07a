// Seeded scans whose geometry is to be found.
#pragma once

#include "laminoGeometryEstimator.h"

#include <string>

namespace lamino::testing
{

/** Balls, a circuit board, grains, fibres, vias or tissue. Every second one is wider than the detector. All have noise
 * and stripes.
 */
struct AlignmentCase
{
  /** The tilt is 15 to 65 degrees of either sign, the centre up to a tenth of the width off and the roll up to 2
   * degrees. */
  AlignmentCase(unsigned int seed, std::size_t width);

  /** The errors of the centre in pixels, and of the tilt and roll in degrees. */
  std::array<double, 3> GetErrors(const Alignment & found) const;
  static bool AreSmall(const std::array<double, 3> & errors);

  std::string description;
  Geometry::Pointer truth = Geometry::New();
  /** No centre and no roll, and a tilt that is up to 3 degrees off. */
  Geometry::Pointer guess = Geometry::New();
  ProjectionImage::Pointer views;
};

} // namespace lamino::testing
