#include "laminoSimulatedDetector.h"

#include "laminoError.h"

#include <boost/random/poisson_distribution.hpp>
#include <fmt/core.h>

#include <cmath>
#include <random>
#include <tuple>

namespace lamino
{
namespace
{

constexpr double NoiselessCounts = 50000;

double DrawGainError(std::mt19937 & random, double share, double size)
{
  std::uniform_real_distribution<double> unit;
  if (unit(random) >= share)
    return 0;
  const double error = 2 * unit(random) - 1;
  return size * (error + std::copysign(1, error)) / 2;
}

} // namespace

SimulatedDetector::SimulatedDetector(std::size_t width,
                                     std::size_t height,
                                     double photons,
                                     const DetectorFaults & faults)
  : m_Photons(photons)
  , m_Faults(faults)
{
  for (const auto & [name, value, limit] :
       { std::tuple("number of photons", photons, 1e9), std::tuple("share of zingers", faults.zingers, 0.1),
         std::tuple("gain error of the stripes", faults.stripes, 0.5),
         std::tuple("drift of the flats", faults.flatDrift, 0.5) })
    if (!(value >= 0 && value <= limit))
      Fail(fmt::format("The {} is {}, but must be from 0 to {}.", name, value, limit));
  std::mt19937 random(1);
  std::mt19937 faultRandom(2);
  std::uniform_real_distribution<double> variation(0.9, 1.1);
  std::vector<double> columnErrors(width);
  for (double & error : columnErrors)
    error = DrawGainError(faultRandom, 0.05, faults.stripes);
  for (std::size_t row = 0; row < height; ++row)
    for (std::size_t column = 0; column < width; ++column)
    {
      const double phase =
        (25 * static_cast<double>(column) + 40 * static_cast<double>(row)) / static_cast<double>(width);
      const double ownError = DrawGainError(faultRandom, 0.01, faults.stripes);
      m_Pixels.push_back({ static_cast<std::uint32_t>(100 * variation(random)),
                           std::ceil((photons > 0 ? photons : NoiselessCounts) * variation(random)),
                           ownError != 0 ? ownError : columnErrors[column], faults.flatDrift * std::sin(phase) });
    }
}

bool SimulatedDetector::Fits16Bits() const
{
  // This leaves room for the uneven gain and the noise.
  const double brightest = (1 + m_Faults.stripes) * (1 + m_Faults.flatDrift) + (m_Faults.zingers > 0 ? 1 : 0);
  return (m_Photons > 0 ? m_Photons : NoiselessCounts) * brightest <= 55000;
}

void SimulatedDetector::Expose(const Exposure & exposure, std::size_t index, std::uint32_t * counts) const
{
  std::mt19937 random(index);
  for (std::size_t at = 0; at < m_Pixels.size(); ++at)
  {
    const Pixel & pixel = m_Pixels[at];
    const double gain = (1 + pixel.drift * exposure.time) * (exposure.isView ? 1 + pixel.gainError : 1);
    const double mean = pixel.beam * gain * std::exp(-exposure.lineIntegrals[at]);
    // The standard library's sampler is far slower to set up, and makes threads wait for one another.
    counts[at] = pixel.dark + (m_Photons > 0 && mean > 0 ? boost::random::poisson_distribution<long>(mean)(random)
                                                         : std::lround(mean));
  }
  if (!exposure.isView || m_Faults.zingers == 0)
    return;
  std::geometric_distribution<std::size_t> skip(m_Faults.zingers);
  for (std::size_t at = skip(random); at < m_Pixels.size(); at += 1 + skip(random))
    counts[at] += std::lround(m_Pixels[at].beam * std::uniform_real_distribution(0.5, 1.0)(random));
}

} // namespace lamino
