#include "laminoConvolution.h"
#include "laminoFilterKind.h"

namespace lamino
{
namespace
{

std::array<double, 3> ToPixels(const std::vector<double> & given, const ImageTraits & image)
{
  constexpr double maxSigma = 1e5;
  const auto sigmas = SpreadOverAxes("sigma", given, image);
  const auto & spacing = image.calibration.spacing;
  std::array<double, 3> pixels{};
  for (std::size_t axis = 0; axis < image.axes; ++axis)
  {
    pixels[axis] = sigmas[axis] / std::abs(spacing[axis]);
    if (!(pixels[axis] >= 0 && pixels[axis] <= maxSigma))
      Fail(fmt::format("A sigma of {} is {:g} pixels at a spacing of {}, but must be from 0 to {}.", sigmas[axis],
                       pixels[axis], spacing[axis], maxSigma));
  }
  return pixels;
}

FilterSetup Make()
{
  const auto sigmas = std::make_shared<std::vector<double>>();
  const auto describe = [=](const ImageTraits & image) {
    constexpr double itkDefaultError = 0.01;
    const auto pixels = ToPixels(*sigmas, image);
    SeparableKernel kernel;
    for (std::size_t axis = 0; axis < 3; ++axis)
      kernel.taps[axis] = MakeGaussianTaps(pixels[axis] * pixels[axis], itkDefaultError, SeparableKernel::MaxTaps);
    return MakeConvolution(image.type, image.type, kernel);
  };
  const auto summarize = [=](const ImageTraits & image) {
    const auto show = [&](const std::array<double, 3> & values) {
      return fmt::format("{:.4g}", fmt::join(values.begin(), values.begin() + image.axes, " x "));
    };
    const std::string & unit = image.calibration.unit;
    return fmt::format("Sigma is {} pixels, at a spacing of {}{}", show(ToPixels(*sigmas, image)),
                       show(image.calibration.spacing), unit.empty() || unit == Calibration::NoUnit ? "" : " " + unit);
  };
  return { { { "sigma", "S[,SY[,SZ]]", "In the image's physical units", "", BindList(*sigmas, "a length"),
               Option::Need::Required } },
           describe,
           summarize };
}

const Registration<FilterKind> Kind({ "gaussian" }, { "ITK's discrete Gaussian.", Make });

} // namespace
} // namespace lamino
