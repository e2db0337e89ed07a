#include "laminoJitter.h"

#include "laminoParallel.h"
#include "laminoStatistics.h"
#include "laminoTransfer.h"

#include <numeric>

namespace lamino
{

namespace
{

using Vector2 = vnl_vector_fixed<double, 2>;

/** The shift of a view against a blend of its neighbours, once from the even and once from the odd rows or columns,
 * whose noise is independent. */
std::array<Vector2, 2> Compare(const ViewLevel & level, const std::array<std::size_t, 3> & views, double lateShare)
{
  const auto [width, height, count] = level.size;
  std::array<vnl_vector<float>, 3> frames;
  for (std::size_t index = 0; index < 3; ++index)
  {
    frames[index].set_size(width * height);
    DownloadPart(level.pixels, views[index] * width * height * sizeof(float), width * height * sizeof(float),
                 frames[index].data_block());
  }
  const auto blend = frames[0] * static_cast<float>(1 - lateShare) + frames[2] * static_cast<float>(lateShare);
  const auto miss = frames[1] - blend;
  const auto middle = frames[1] + blend;
  // A flickering beam changes the whole view.
  const float flicker = miss.mean();

  std::array<Vector2, 2> pulls{ Vector2(0.0), Vector2(0.0) };
  Vector2 squares(1e-30);
  const std::size_t down = height > 2 ? width : 0;
  for (std::size_t row = down > 0 ? 1 : 0; row + (down > 0 ? 1 : 0) < height; ++row)
    for (std::size_t at = row * width + 1; at + 1 < (row + 1) * width; ++at)
    {
      const Vector2 slope(middle[at + 1] - middle[at - 1], middle[at + down] - middle[at - down]);
      pulls[(down > 0 ? row : at) / 4 % 2] += slope * double{ miss[at] - flicker };
      squares += element_product(slope, slope);
    }
  // A direction without detail shows nothing.
  squares += 0.02 * squares.sum();
  for (Vector2 & pull : pulls)
    pull = element_product(element_quotient(pull, squares), Vector2(8 * level.scale[0], 8 * level.scale[1]));
  return pulls;
}

/** The angle and the index of each view that counts. */
std::vector<std::pair<double, std::size_t>> SortViews(const std::vector<double> & angles,
                                                      const std::vector<double> & shares)
{
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t view = 0; view < angles.size(); ++view)
    if (shares[view] > 0)
      order.emplace_back(angles[view], view);
  std::ranges::sort(order);
  return order;
}

} // namespace

double MeasureJitter(const ViewLevel & level, const std::vector<double> & angles, const std::vector<double> & shares)
{
  const auto order = SortViews(angles, shares);
  const std::size_t count = std::min<std::size_t>(order.size() / 3, 48);
  if (count < 8)
    return 0;

  vnl_vector<double> products(count);
  vnl_vector<double> noises(count);
  std::vector<double> steps(count);
  ParallelFor(count, [&](std::size_t index) {
    const auto * three = &order[index * (order.size() - 2) / count];
    const double span = three[2].first - three[0].first;
    const auto [even, odd] = Compare(level, { three[0].second, three[1].second, three[2].second },
                                     span > 0 ? (three[1].first - three[0].first) / span : 0.5);
    // The neighbours' own jitter adds a half.
    products[index] = dot_product(even, odd) / 2 / 1.5;
    noises[index] = (even - odd).squared_magnitude() / 4 / 1.5;
    steps[index] = span / 2;
  });

  const double jitter = std::sqrt(std::max(products.mean(), 0.0));
  // The paths of the sample's parts bend by up to this much from view to view.
  const double bend = level.scale[0] * static_cast<double>(level.size[0]) / 2 * std::pow(FindMedian(steps), 2);
  const bool isSignificant = products.mean() > 6 * noises.mean() / std::sqrt(count);
  return isSignificant && jitter > std::max({ 0.15, 0.08 * level.scale[0], bend }) ? jitter : 0;
}

double MeasureDrift(const ViewLevel & level,
                    const std::vector<double> & angles,
                    const std::vector<double> & shares,
                    const Consistency::Setting & setting,
                    const AxisPose & pose)
{
  constexpr std::size_t count = 2048;
  Consistency consistency(level, angles, shares, setting);
  if (consistency.GetReach(pose) < 12)
    return 0;
  const auto points = consistency.DrawPoints(pose, count, true);
  const auto sumMisfits = [&](double aside) {
    const auto squares = consistency.Measure({ { pose[0] + aside * level.scale[0], pose[1], pose[2] } }, points, count);
    return std::accumulate(squares.begin(), squares.end(), 0.0,
                           [](double sum, const auto & square) { return sum + square.slope; });
  };
  const double misfit = sumMisfits(0);
  const double perPixel = (sumMisfits(1) + sumMisfits(-1)) / 2 - misfit;

  // With alternating signs, the noise stays as it is, and all that neighbouring views share cancels.
  std::vector<double> alternating = shares;
  const auto order = SortViews(angles, shares);
  for (std::size_t index = 0; index < order.size(); index += 2)
    alternating[order[index].second] *= -1;
  consistency.SetWeights(angles, alternating);
  const double noise = sumMisfits(0);
  const double drift = perPixel > 0 && misfit > 3 * noise ? std::sqrt((misfit - noise) / perPixel) * level.scale[0] : 0;
  return drift > std::max(0.6, 0.2 * level.scale[0]) ? drift : 0;
}

} // namespace lamino
