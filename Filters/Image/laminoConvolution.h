#pragma once

#include "laminoNeighborhoodOperation.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** What lies beyond the edge of the image `abcd`. */
enum class Border
{
  /** aaa|abcd|ddd */
  Replicate,
  /** A given value. */
  Constant,
  /** cba|abcd|dcb */
  Mirror,
  /** bcd|abcd|abc */
  Periodic
};

/** A convolution with one list of taps per axis. Tap floor(n/2) of n is the origin. */
struct SeparableKernel
{
  static constexpr std::size_t MaxTaps = 1U << 20U;

  std::array<std::vector<double>, 3> taps{ { { 1.0 }, { 1.0 }, { 1.0 } } };
  Border border = Border::Replicate;
  double constant = 0;
};

/** Sums in double when either type is double or an integer of 32 bits or more, and else in float.
 * Integer outputs are rounded once, to nearest, and saturate. */
NeighborhoodOperation MakeConvolution(const PixelType & input,
                                      const PixelType & output,
                                      const SeparableKernel & kernel);

/** The taps of itk::GaussianOperator, for a variance in pixels. Where those overflow, from about 710 on, they are
 * samples of the Gaussian, cut off by the same rule. `maxRadius` is what ITK calls the maximum kernel width. */
std::vector<double> MakeGaussianTaps(double variance, double maxError, std::size_t maxRadius);

} // namespace lamino
#pragma GCC visibility pop
