#include "laminoSeamMatch.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoParallel.h"
#include "laminoTransfer.h"

namespace lamino
{

std::optional<PoseFit> MatchSeam(const ViewLevel & pair, double guess, double range)
{
  const std::size_t width = pair.size[0];
  const std::size_t rowsPerBand = DivideRoundingUp(pair.size[1], 64);
  const std::size_t bands = pair.size[1] / rowsPerBand;
  const auto pixels = DownloadTable<float>(BinViews(pair.pixels, pair.size, { 1, rowsPerBand }));
  std::vector<float> slopes(pixels.size());
  for (std::size_t at = 2; at + 2 < pixels.size(); ++at)
    slopes[at] = 2 * (pixels[at + 1] - pixels[at - 1]) + pixels[at + 2] - pixels[at - 2];

  // Columns that mirror each other add up to twice the centre.
  std::vector<double> correlations(2 * width);
  const auto getFirst = [&](std::size_t sum) { return std::max(sum + 3, width + 2) - width; };
  const auto countColumns = [&](std::size_t sum) {
    return static_cast<double>(sum + 1) - 2 * static_cast<double>(getFirst(sum));
  };
  ParallelFor(correlations.size(), [&](std::size_t sum) {
    double products = 0;
    double squares = 1e-30;
    for (std::size_t band = 0; band < bands; ++band)
      for (std::size_t column = getFirst(sum); column + getFirst(sum) <= sum; ++column)
      {
        const double own = slopes[band * width + column];
        const double opposite = slopes[(bands + band) * width + sum - column];
        products -= 2 * own * opposite;
        squares += own * own + opposite * opposite;
      }
    correlations[sum] = products / squares;
  });

  std::optional<PoseFit> best;
  double runnerUp = 0;
  for (std::size_t sum = 1; sum + 1 < correlations.size(); ++sum)
  {
    const double * peak = &correlations[sum];
    const double center = pair.first[0] + static_cast<double>(sum) / 2 * pair.scale[0];
    if (std::abs(center - guess) > range || peak[0] <= 0 || peak[0] <= peak[-1] || peak[0] < peak[1])
      continue;
    // A wide peak means smooth rows, with few independent values.
    const double curvature = 2 * peak[0] - peak[-1] - peak[1];
    const double values = countColumns(sum) * std::sqrt(std::min(curvature / peak[0], 1.0) / (2 * Pi));
    const double significance = std::atanh(0.999 * peak[0]) * std::sqrt(values);
    runnerUp = std::max(runnerUp, best ? std::min(significance, best->significance) : 0);
    if (!best || significance > best->significance)
      best = { { center + (peak[1] - peak[-1]) / (4 * curvature) * pair.scale[0], 0, 0 },
               { std::hypot(std::sqrt((1 - peak[0]) / (2 * curvature * values)), 0.02) * pair.scale[0], 0, 0 },
               significance,
               significance };
  }
  const auto standsOut = [&](double least, double ratio) {
    return best && best->significance > std::max(least, ratio * runnerUp);
  };
  return standsOut(5, 1.4) || standsOut(4, 1.6) ? best : std::nullopt;
}

} // namespace lamino
