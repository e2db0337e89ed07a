#include "laminoPoisson.h"

#include <cmath>

namespace lamino
{

std::uint32_t DrawPoisson(double mean, std::mt19937 & random)
{
  if (mean < 10)
    return mean > 0 ? std::poisson_distribution<std::uint32_t>(mean)(random) : 0;

  // Hoermann's transformed rejection with squeeze.
  const auto draw = [&] { return (static_cast<double>(random()) + 0.5) * 0x1p-32; };
  const double width = 0.931 + 2.53 * std::sqrt(mean);
  const double tail = 0.02483 * width - 0.059;
  for (;;)
  {
    const double place = draw() - 0.5;
    const double height = draw();
    const double fromEdge = 0.5 - std::abs(place);
    const double count = std::floor((2 * tail / fromEdge + width) * place + mean + 0.43);
    if (fromEdge >= 0.07 && height <= 0.9277 - 3.6224 / (width - 2))
      return static_cast<std::uint32_t>(count);
    const double hat = (1.1239 + 1.1328 / (width - 3.4)) / (tail / (fromEdge * fromEdge) + width);
    if (int sign = 0;
        count >= 0 && std::log(height * hat) <= count * std::log(mean) - mean - lgamma_r(count + 1, &sign))
      return static_cast<std::uint32_t>(count);
  }
}

} // namespace lamino
