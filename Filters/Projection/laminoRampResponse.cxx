#include "laminoRampResponse.h"

#include "laminoArithmetic.h"
#include "laminoFFT.h"

#include <vnl/algo/vnl_fft_1d.h>

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

/** Under roll, frequencies fall between bins. Interpolating a coarser table would bend the ramp's long tails. */
constexpr std::size_t Oversampling = 16;

/** Pixels of padding beside the ramp's line, for the tails of shifts by fractions of a pixel. */
constexpr std::size_t SideMargin = 32;

/** The taps lie on a line in the ramp's direction, one pixel apart on the axis that is closer to it. */
struct TapLine
{
  TapLine(const std::array<double, 2> & pixelSize, double roll)
  {
    const std::array direction{ std::cos(roll) / pixelSize[0], std::sin(roll) / pixelSize[1] };
    along = std::abs(direction[0]) >= std::abs(direction[1]) ? 0 : 1;
    slope = direction[1 - along] / direction[along];
    tapDistance = 1 / std::abs(direction[along]);
  }

  std::size_t along;
  double slope;
  double tapDistance;
};

/** `frequency` is in cycles per pixel, up to 0.5. */
double EvaluateWindow(RampWindow window, double frequency)
{
  const double x = 2 * frequency;
  switch (window)
  {
    case RampWindow::SheppLogan:
      return x == 0 ? 1 : std::sin(Pi * frequency) / (Pi * frequency);
    case RampWindow::Cosine:
      return std::cos(Pi * frequency);
    case RampWindow::Hamming:
      return 0.54 + 0.46 * std::cos(Pi * x);
    case RampWindow::Hann:
      return 0.5 + 0.5 * std::cos(Pi * x);
    case RampWindow::Parzen:
      return x <= 0.5 ? 1 - 6 * x * x * (1 - x) : 2 * std::pow(1 - x, 3);
    case RampWindow::Ramp:
      break;
  }
  return 1;
}

/** The spectrum of `length` taps of the band-limited ramp. Unlike a sampled |f|, it is right near frequency 0. */
std::vector<std::complex<double>> TransformTaps(std::size_t length)
{
  std::vector<std::complex<double>> taps(length * Oversampling);
  taps[0] = 0.25;
  for (std::size_t lag = 1; lag <= length / 2; lag += 2)
  {
    // The lags length/2 and -length/2 are one tap.
    const double share = 2 * lag == length ? 0.5 : 1;
    taps[lag] = taps[taps.size() - lag] = -share / std::pow(Pi * static_cast<double>(lag), 2);
  }
  vnl_fft_1d<double>(static_cast<int>(taps.size())).fwd_transform(taps);
  return taps;
}

} // namespace

const std::map<std::string, RampWindow> & GetRampWindowsByName()
{
  static const std::map<std::string, RampWindow> windows{
    { "ramp", RampWindow::Ramp },     { "shepp-logan", RampWindow::SheppLogan },
    { "cosine", RampWindow::Cosine }, { "hamming", RampWindow::Hamming },
    { "hann", RampWindow::Hann },     { "parzen", RampWindow::Parzen }
  };
  return windows;
}

std::array<std::size_t, 2> RampResponse::Pad(const std::array<std::size_t, 2> & size,
                                             const std::array<double, 2> & pixelSize,
                                             double roll,
                                             const RampPlane & plane)
{
  const TapLine line(pixelSize, roll);
  std::array<std::size_t, 2> padded{ 2, 2 };
  while (padded[line.along] < 2 * size[line.along])
    padded[line.along] *= 2;
  // A few more columns must not double the time. Few lengths keep the plans few.
  for (const std::size_t eighths : { 5, 6 })
    if (const std::size_t length = padded[line.along] / 8 * eighths;
        plane.isWidened && length >= 2 * size[line.along] && length % 2 == 0)
    {
      padded[line.along] = length;
      break;
    }
  const std::size_t across = 1 - line.along;
  const auto drift = static_cast<std::size_t>(std::abs(line.slope) * static_cast<double>(padded[line.along]));
  const std::size_t margin = std::max(drift, plane.spansRows ? size[across] / 2 : 0) + SideMargin;
  padded[across] = roll == 0 && !plane.spansRows ? size[across] : GetFastFFTLength(size[across] + margin);
  return padded;
}

RampResponse::RampResponse(const std::array<std::size_t, 2> & size,
                           const std::array<double, 2> & pixelSize,
                           double roll,
                           RampWindow window,
                           const RampPlane & plane)
  : padded(Pad(size, pixelSize, roll, plane))
{
  const auto [along, slope, tapDistance] = TapLine(pixelSize, roll);
  const std::size_t across = 1 - along;
  const auto spectrum = TransformTaps(padded[along]);
  const auto entriesPerCycle = static_cast<double>(spectrum.size());
  step[along] = Oversampling;
  step[across] = slope * entriesPerCycle / static_cast<double>(padded[across]);

  // Slanted taps are further apart than pixels, so the ramp goes on past their Nyquist frequency to the pixels' own.
  const double pixelsPerTap = tapDistance / pixelSize[along];
  const double scale = 1 / (tapDistance * static_cast<double>(padded[0] * padded[1]));
  table.resize(spectrum.size() + 2);
  for (std::size_t entry = 0; entry < table.size(); ++entry)
  {
    const double frequency = std::min(static_cast<double>(entry) / entriesPerCycle, 0.5 * pixelsPerTap);
    const double ramp = spectrum[std::min(entry, spectrum.size() / 2)].real() + std::max(frequency - 0.5, 0.0);
    table[entry] = static_cast<float>(scale * ramp * EvaluateWindow(window, frequency / pixelsPerTap));
  }
}

} // namespace lamino
