#include "laminoConvolution.h"

#include "laminoArithmetic.h"
#include "laminoError.h"

#include <fmt/core.h>
#include <itkGaussianOperator.h>

#include <algorithm>

namespace lamino
{
namespace
{

std::vector<double> SampleGaussian(double variance, double maxError, std::size_t maxRadius)
{
  std::vector<double> taps{ 1 };
  double sum = 1;
  while (sum < (1 - maxError) * std::sqrt(2 * Pi * variance) && taps.size() <= maxRadius && taps.back() > 0)
  {
    taps.push_back(std::exp(-std::pow(static_cast<double>(taps.size()), 2) / (2 * variance)));
    sum += 2 * taps.back();
  }
  const std::vector<double> mirrored(taps.rbegin(), taps.rend() - 1);
  taps.insert(taps.begin(), mirrored.begin(), mirrored.end());
  for (double & tap : taps)
    tap /= sum;
  return taps;
}

} // namespace

std::vector<double> MakeGaussianTaps(double variance, double maxError, std::size_t maxRadius)
{
  if (!(variance >= 0 && std::isfinite(variance)))
    Fail(fmt::format("The variance is {} pixels squared, but must be finite and not negative.", variance));
  if (!(maxError > 0 && maxError < 1))
    Fail(fmt::format("The maximum error is {}, but must lie between 0 and 1.", maxError));
  // ITK's taps for 0 are 0, 1, 0, which would only spread NaN.
  if (variance == 0)
    return { 1 };

  itk::GaussianOperator<double, 1> gaussian;
  gaussian.SetVariance(variance);
  gaussian.SetMaximumError(maxError);
  gaussian.SetMaximumKernelWidth(static_cast<unsigned int>(maxRadius));
  gaussian.CreateDirectional();
  std::vector<double> taps(gaussian.Begin(), gaussian.End());
  const bool isFinite = std::ranges::all_of(taps, [](double tap) { return std::isfinite(tap); });
  if (!isFinite)
    return SampleGaussian(variance, maxError, maxRadius);
  // From a variance of about 350 on, ITK's taps never add up to its target, and go on until they underflow.
  const double negligible = 1e-12 * taps[taps.size() / 2];
  const auto tail = std::ranges::find_if(taps, [&](double tap) { return tap > negligible; }) - taps.begin();
  return { taps.begin() + tail, taps.end() - tail };
}

} // namespace lamino
