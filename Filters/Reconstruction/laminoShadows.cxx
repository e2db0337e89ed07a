#include "laminoShadows.h"

#include "laminoArithmetic.h"
#include "laminoParallel.h"
#include "laminoStatistics.h"

namespace lamino
{
namespace
{

/** A median of five along each row, which removes stripes and specks. At an edge it is one of three, so that two
 * columns of air show. */
Thumbnails RemoveStripes(const Thumbnails & views)
{
  Thumbnails clean = views;
  ParallelFor(views.size[2], [&](std::size_t view) {
    for (std::size_t row = 0; row < views.size[1]; ++row)
    {
      const float * five = views.GetRow(row, view);
      float * medians = clean.GetRow(row, view);
      for (std::size_t column = 2; column + 2 < views.size[0]; ++column, ++five)
      {
        const float low = std::max(std::min(five[0], five[1]), std::min(five[2], five[3]));
        const float high = std::min(std::max(five[0], five[1]), std::max(five[2], five[3]));
        medians[column] = std::clamp(five[4], std::min(low, high), std::max(low, high));
      }
      for (const std::size_t edge : { std::size_t{ 0 }, views.size[0] - 2 })
      {
        const float * three = views.GetRow(row, view) + std::min(edge, views.size[0] - 3);
        std::fill_n(medians + edge, 2,
                    std::clamp(three[2], std::min(three[0], three[1]), std::max(three[0], three[1])));
      }
    }
  });
  return clean;
}

/** A quantile of `get(row, column)` over enough pixels. It may look two columns further. */
template <typename TGet>
float FindQuantileOfPixels(const Thumbnails & views, double fraction, const TGet & get)
{
  const std::size_t columns = views.size[0] - 2;
  const std::size_t count = columns * views.size[1] * views.size[2];
  // An irrational step meets all columns.
  const double step = std::max(Pi * static_cast<double>(count) / 1e5, 1.0);
  std::vector<float> values(static_cast<std::size_t>(static_cast<double>(count) / step));
  for (std::size_t index = 0; index < values.size(); ++index)
  {
    const auto pixel = static_cast<std::size_t>(static_cast<double>(index) * step);
    values[index] = get(views.GetRow(pixel / columns, 0), pixel % columns);
  }
  return FindQuantile(values, fraction);
}

/** Noise alone does not pass this after the median. */
float GetNoiseLimit(const Thumbnails & views)
{
  const float curvature = FindQuantileOfPixels(views, 0.5, [](const float * row, std::size_t column) {
    return std::abs(row[column] - 2 * row[column + 1] + row[column + 2]);
  });
  return static_cast<float>(4.5 * SigmaPerMedianDeviation * curvature / std::sqrt(6));
}

/** The brighter end of a row is the best guess at its air. */
float GetAir(const float * row, std::size_t width)
{
  return std::min(row[0], row[width - 1]);
}

} // namespace

Shadows::Shadows(Thumbnails thumbnails)
  : views(std::move(thumbnails))
{
  Thumbnails clean;
  float noise = 0;
  float contrast = 0;
  for (;; views = views.Halve())
  {
    clean = RemoveStripes(views);
    noise = GetNoiseLimit(views);
    contrast = FindQuantileOfPixels(
      clean, 0.999, [&](const float * row, std::size_t column) { return row[column] - GetAir(row, clean.size[0]); });
    if (noise < contrast / 3 || views.size[0] < 64)
      break;
  }
  // Air varies by up to about 2% across a real beam.
  const float limit = std::max({ noise, std::min(0.05F * contrast, 0.02F), 1e-6F });

  const std::size_t width = views.size[0];
  const float faint = std::min(0.06F, 0.15F * contrast);
  std::vector<float> airs(views.size[2]);
  for (std::size_t row = 0; row < views.size[1]; ++row)
  {
    // A flux that drifts is right at some time. Both ends of this row are dark all the time only under a wide sample.
    for (std::size_t view = 0; view < views.size[2]; ++view)
      airs[view] = GetAir(clean.GetRow(row, view), width);
    const bool isCovered = FindQuantile(airs, 0.1) > std::max(0.03F, 0.1F * contrast);

    std::vector<float> still(width);
    for (std::size_t view = 0; view < views.size[2]; ++view)
      std::transform(still.begin(), still.end(), clean.GetRow(row, view), still.begin(), [&](float sum, float value) {
        return sum + (value - airs[view]) / static_cast<float>(views.size[2]);
      });

    for (std::size_t view = 0; view < views.size[2]; ++view)
    {
      const float * values = clean.GetRow(row, view);
      // What is faint and stays in place is a blemish of the beam.
      const auto isShadow = [&](const float & value) {
        const float depth = value - airs[view];
        return isCovered || (depth > limit && (depth > faint || depth > still[&value - values] + limit));
      };
      const std::size_t first = std::find_if(values, values + width, isShadow) - values;
      if (first == width)
        continue;
      std::size_t last = width - 1;
      while (!isShadow(values[last]))
        --last;
      const std::size_t middle = std::find_if(values + (first + last) / 2, values + last, isShadow) - values;
      rowEnds.insert(rowEnds.end(), { { first, row, view }, { last, row, view } });
      rowMiddles.push_back({ middle, row, view });
    }
  }
}

} // namespace lamino
