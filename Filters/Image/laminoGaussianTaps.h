#pragma once

#include <vector>

namespace lamino
{

/** The taps of itk::GaussianOperator, for a variance in pixels. Where those overflow, from about 710 on, they are
 * samples of the Gaussian, cut off by the same rule. `maxRadius` is what ITK calls the maximum kernel width. */
std::vector<double> MakeGaussianTaps(double variance, double maxError, std::size_t maxRadius);

} // namespace lamino
