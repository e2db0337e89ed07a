#include "laminoOverlapMatch.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoParallel.h"
#include "laminoTransfer.h"

#include <numeric>

namespace lamino
{
namespace
{

/** For each column, its values in some bands of rows over the first half turn, and over the second. */
using Columns = std::vector<std::array<vnl_vector<float>, 2>>;

Columns SplitTurn(const ViewLevel & level,
                  const std::vector<double> & angles,
                  const std::vector<double> & shares,
                  double sourceDistance)
{
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t view = 0; view < angles.size(); ++view)
    for (const double turn : { -2 * Pi, 0.0, 2 * Pi, 4 * Pi })
      if (shares[view] > 0)
        order.emplace_back(std::remainder(angles[view], 2 * Pi) + turn, view);
  std::ranges::sort(order);
  const std::size_t halfTurn = DivideRoundingUp(order.size() / 4, 2);
  const std::size_t steps = std::min<std::size_t>(halfTurn, 180);
  const std::size_t perStep = DivideRoundingUp(halfTurn, steps);

  const std::size_t width = level.size[0];
  const std::size_t rowsPerBand = DivideRoundingUp(level.size[1], 8);
  const std::size_t bands = level.size[1] / rowsPerBand;
  const auto views = DownloadTable<float>(BinViews(level.pixels, level.size, { 1, rowsPerBand }));

  Columns columns(width);
  ParallelFor(width, [&](std::size_t column) {
    // This makes a fan's rays parallel. An error in the centre only turns them all alike.
    const double fan = (static_cast<double>(column) - static_cast<double>(width) / 2) * level.scale[0] / sourceDistance;
    auto next = order.begin() + 1;
    for (std::size_t half = 0; half < 2; ++half)
    {
      vnl_matrix<float> values(bands, steps, 0);
      for (std::size_t sample = 0; sample < steps * perStep; ++sample)
      {
        const double angle =
          Pi * (static_cast<double>(half) + static_cast<double>(sample) / static_cast<double>(steps * perStep)) +
          std::clamp(fan, -Pi / 2, Pi / 2);
        while (next->first <= angle)
          ++next;
        const auto share = static_cast<float>((angle - next[-1].first) / (next->first - next[-1].first));
        for (std::size_t band = 0; band < bands; ++band)
          values(band, sample / perStep) += (1 - share) * views[(next[-1].second * bands + band) * width + column] +
                                            share * views[(next->second * bands + band) * width + column];
      }
      // The mean holds the stripes, and what a drifting flux makes one half darker by.
      for (std::size_t band = 0; band < bands; ++band)
        values.set_row(band, values.get_row(band) - values.get_row(band).mean());
      columns[column][half] = values.flatten_row_major();
    }
  });
  return columns;
}

/** Sums over the pairs of columns whose indices add up to `sum`. */
struct Misfit
{
  Misfit() = default;
  Misfit(const Columns & columns, std::size_t sum)
  {
    for (std::size_t column = 0; column <= sum; ++column, ++pairs)
    {
      squares += vnl_vector_ssd(columns[column][0], columns[sum - column][1]);
      signal += columns[column][0].squared_magnitude() + columns[sum - column][1].squared_magnitude();
    }
  }

  /** 0 for mirror images, and about 1 for noise. */
  double GetShare() const { return signal > 0 ? squares / signal : 1; }

  double squares = 0;
  double signal = 0;
  double pairs = 0;
};

struct Match
{
  /** Twice the centre. */
  double sum;
  double uncertainty;
  /** How many times larger the misfit is aside. */
  double contrast;
};

/** The best local minimum near the first column. */
std::optional<Match> MatchNearStart(const Columns & columns)
{
  std::vector<Misfit> misfits(columns.size() / 2 + 4);
  ParallelFor(misfits.size(), [&](std::size_t sum) { misfits[sum] = Misfit(columns, sum); });

  std::optional<Match> best;
  for (std::size_t sum = 3; sum + 3 < misfits.size(); ++sum)
  {
    const auto getShare = [&](long offset) { return misfits[sum + offset].GetShare(); };
    if (getShare(0) >= getShare(-1) || getShare(0) > getShare(1))
      continue;
    // Smooth views are alike for many columns, so the comparison reaches as far aside as the overlap allows.
    const long aside = std::clamp<long>(std::min(sum / 2, misfits.size() - 1 - sum), 2, 16);
    const double contrast = (std::min(getShare(-aside), getShare(aside)) + 1e-6) / (getShare(0) + 1e-6);
    if (best && contrast <= best->contrast)
      continue;
    const auto getMean = [&](long offset) { return misfits[sum + offset].squares / misfits[sum + offset].pairs; };
    const double curvature = getMean(-1) - 2 * getMean(0) + getMean(1);
    if (!(curvature > 0))
      continue;
    const double shift = std::clamp((getMean(-1) - getMean(1)) / (2 * curvature), -1.0, 1.0);
    const double values = misfits[sum].pairs * static_cast<double>(columns[0][0].size());
    best = { static_cast<double>(sum) + shift, std::hypot(std::sqrt(4 * getMean(0) / curvature / values), 0.1),
             contrast };
  }
  return best;
}

} // namespace

std::optional<PoseFit> MatchOverlap(const ViewLevel & level,
                                    const std::vector<double> & angles,
                                    const std::vector<double> & shares,
                                    double sourceDistance)
{
  if (level.size[0] < 16)
    return std::nullopt;
  Columns columns = SplitTurn(level, angles, shares, sourceDistance);
  const auto left = MatchNearStart(columns);
  std::ranges::reverse(columns);
  const auto right = MatchNearStart(columns);
  const bool isLeft = left && (!right || left->contrast > right->contrast);
  const auto & match = isLeft ? left : right;
  if (!match || match->contrast < 1.6)
    return std::nullopt;
  const double center = isLeft ? match->sum / 2 : static_cast<double>(columns.size() - 1) - match->sum / 2;
  return PoseFit{ { level.first[0] + center * level.scale[0], 0, 0 },
                  { match->uncertainty / 2 * level.scale[0], 0, 0 },
                  match->contrast,
                  match->contrast };
}

} // namespace lamino
