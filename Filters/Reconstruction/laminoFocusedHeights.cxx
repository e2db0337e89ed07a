#include "laminoFocusedHeights.h"

#include "laminoParallel.h"
#include "laminoStatistics.h"

#include <vnl/vnl_det.h>
#include <vnl/vnl_inverse.h>

#include <numeric>

namespace lamino
{
namespace
{

using Matrix = vnl_matrix_fixed<double, 3, 3>;

/** Leaves the fine detail that moves, without the stripes and the shape of the beam. */
void KeepMovingDetail(Thumbnails & views)
{
  const auto [width, height, count] = views.size;
  std::vector<float> mean(width * height);
  for (std::size_t view = 0; view < count; ++view)
    std::transform(mean.begin(), mean.end(), views.GetRow(0, view), mean.begin(),
                   [share = 1 / static_cast<float>(count)](float sum, float pixel) { return sum + share * pixel; });

  ParallelFor(count, [&, width = width, height = height](std::size_t view) {
    float * pixels = views.GetRow(0, view);
    std::vector<float> moving(mean.size());
    std::transform(pixels, pixels + mean.size(), mean.begin(), moving.begin(), std::minus<>());
    std::fill_n(pixels, mean.size(), 0);
    // A cross of five pixels less the ring around it.
    for (std::size_t row = 2; row + 2 < height; ++row)
      for (std::size_t at = row * width + 2; at + 2 < (row + 1) * width; ++at)
      {
        const auto sumRound = [&](std::size_t first, std::size_t second) {
          return moving[at - first] + moving[at + first] + moving[at - second] + moving[at + second];
        };
        pixels[at] = 4 * moving[at] + sumRound(1, width) - sumRound(2, 2 * width) - sumRound(width - 1, width + 1);
      }
  });
}

/** From (x, y, 1) in the plane at `z` to a view's pixels. */
Matrix MapPlane(const ViewMatrix & matrix, double z)
{
  Matrix map;
  for (unsigned int row = 0; row < 3; ++row)
    map.set_row(row, std::array{ matrix[row][0], matrix[row][1], matrix[row][2] * z + matrix[row][3] }.data());
  return map;
}

/** The view whose rows run most nearly against those of `view`. */
std::size_t FindOpposite(const std::vector<ViewMatrix> & matrices, std::size_t view)
{
  const auto getDirection = [](const ViewMatrix & matrix) {
    const auto columns = CenterOnOrigin(matrix)[0];
    return vnl_vector_fixed<double, 3>(columns.data()).normalize();
  };
  const auto own = getDirection(matrices[view]);
  return std::ranges::min_element(matrices,
                                  [&](const ViewMatrix & one, const ViewMatrix & other) {
                                    return dot_product(own, getDirection(one)) < dot_product(own, getDirection(other));
                                  }) -
         matrices.begin();
}

/** For each height, the sum over a view's strongest pixels of their products with what the opposite view shows. */
std::vector<double> Correlate(const Thumbnails & views, std::size_t view, const std::vector<double> & heights)
{
  const std::size_t width = views.size[0];
  const float * own = views.GetRow(0, view);
  std::vector<std::size_t> strongest(width * views.size[1]);
  std::ranges::iota(strongest, 0);
  const auto last =
    strongest.begin() + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(strongest.size()) / 8, 1000);
  std::nth_element(strongest.begin(), last, strongest.end(),
                   [&](std::size_t one, std::size_t other) { return std::abs(own[one]) > std::abs(own[other]); });
  strongest.erase(last, strongest.end());
  std::ranges::sort(strongest);

  // Roots let a faint layer count beside a dense one.
  const auto compress = [](float value) { return std::copysign(std::sqrt(std::abs(value)), value); };
  std::vector<std::array<float, 3>> points;
  points.reserve(strongest.size());
  for (const std::size_t pixel : strongest)
  {
    const std::size_t row = pixel / width;
    points.push_back({ static_cast<float>(pixel % width), static_cast<float>(row), compress(own[pixel]) });
  }
  const std::size_t opposite = FindOpposite(views.matrices, view);
  std::vector<float> other(width * views.size[1]);
  std::transform(views.GetRow(0, opposite), views.GetRow(0, opposite) + other.size(), other.begin(), compress);

  std::vector<double> sums(heights.size());
  for (std::size_t layer = 0; layer < heights.size(); ++layer)
  {
    const Matrix from = MapPlane(views.matrices[view], heights[layer]);
    if (opposite == view || vnl_det(from) == 0)
      continue;
    std::array<float, 9> map{};
    std::copy_n((MapPlane(views.matrices[opposite], heights[layer]) * vnl_inverse(from)).data_block(), 9, map.begin());
    float sum = 0;
    for (const auto & [column, row, value] : points)
    {
      const float scale = 1 / (map[6] * column + map[7] * row + map[8]);
      const float u = (map[0] * column + map[1] * row + map[2]) * scale;
      const float v = (map[3] * column + map[4] * row + map[5]) * scale;
      if (!(scale > 0 && u >= 0 && v >= 0 && u < static_cast<float>(width - 1) &&
            v < static_cast<float>(views.size[1] - 1)))
        continue;
      const auto left = static_cast<int>(u);
      const auto top = static_cast<int>(v);
      const float * upper = &other[top * width + left];
      const auto interpolate = [across = u - static_cast<float>(left)](const float * two) {
        return two[0] + across * (two[1] - two[0]);
      };
      sum += value *
             (interpolate(upper) + (v - static_cast<float>(top)) * (interpolate(upper + width) - interpolate(upper)));
    }
    sums[layer] = sum;
  }
  return sums;
}

} // namespace

std::optional<std::array<double, 2>> FindFocusedHeights(Thumbnails views)
{
  constexpr std::size_t fewest = 8;
  if (views.size[1] < fewest || views.size[2] < fewest)
    return std::nullopt;
  KeepMovingDetail(views);

  // The detector's middle column crosses the axis at these heights. A step moves the opposite view by about a row.
  const double middle = static_cast<double>(views.size[0] - 1) / 2;
  const double first = Ray(views.matrices[0], middle, 0).height;
  const double last = Ray(views.matrices[0], middle, static_cast<double>(views.size[1] - 1)).height;
  std::vector<double> heights(2 * views.size[1] - 1);
  for (std::size_t layer = 0; layer < heights.size(); ++layer)
    heights[layer] = first + (last - first) * static_cast<double>(layer) / static_cast<double>(heights.size() - 1);

  std::vector<std::vector<double>> sums(views.size[2]);
  ParallelFor(sums.size(), [&](std::size_t view) { sums[view] = Correlate(views, view, heights); });

  // Detail in focus shows in every pair of views, and a chance match or a regular pattern only in some.
  std::vector<double> focus(heights.size());
  const auto count = static_cast<double>(sums.size());
  for (std::size_t layer = 0; layer < heights.size(); ++layer)
  {
    double mean = 0;
    double squares = 0;
    for (const auto & ofView : sums)
    {
      mean += ofView[layer] / count;
      squares += ofView[layer] * ofView[layer] / count;
    }
    // Two opposite views make nearly the same pair.
    constexpr double significant = 5;
    if (mean * std::sqrt(count / 2 - 1) > significant * std::sqrt(std::max(squares - mean * mean, 0.0)))
      focus[layer] = mean;
  }

  const double limit = 0.15 * std::ranges::max(focus);
  const auto findEnd = [&](auto outer, auto inner) {
    // A layer's peak has tails as long as its features are wide.
    const auto end = std::find_if(outer, inner, [&](double value) { return value > limit; });
    const double peak = std::is_sorted_until(end, inner)[-1];
    return std::find_if(end, inner, [&](double value) { return value > 0.6 * peak; }) - outer;
  };
  if (!(limit > 0))
    return std::nullopt;
  const auto [lowest, highest] = std::minmax(
    { heights.begin()[findEnd(focus.begin(), focus.end())], heights.rbegin()[findEnd(focus.rbegin(), focus.rend())] });
  return std::array{ lowest, highest };
}

} // namespace lamino
