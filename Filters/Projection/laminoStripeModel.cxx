#include "laminoStripeModel.h"

#include "laminoMirrorAxis.h"
#include "laminoParallel.h"
#include "laminoStatistics.h"
#include "laminoStripeFit.h"

namespace lamino
{
namespace
{

using Curvatures = std::array<std::vector<float>, StripeProfiles::Count>;

/** The median in each column, by a sort whose steps are the same for all columns and so run as vectors. */
std::vector<float> FindMedians(Curvatures & rows)
{
  for (std::size_t round = 0; round < rows.size(); ++round)
    for (std::size_t low = round % 2; low + 1 < rows.size(); low += 2)
    {
      float * __restrict first = rows[low].data();
      float * __restrict second = rows[low + 1].data();
      for (std::size_t column = 0, width = rows[0].size(); column < width; ++column)
      {
        const float one = first[column];
        const float other = second[column];
        first[column] = one < other ? one : other;
        second[column] = one > other ? one : other;
      }
    }
  return rows[rows.size() / 2];
}

/** A stripe is in every profile, while a feature of the sample passes through only a few. */
RowEvidence GatherRow(const StripeProfiles & profiles, std::size_t row, Row & mean)
{
  mean.assign(profiles.width, 0);
  Curvatures curvatures;
  for (std::size_t profile = 0; profile < curvatures.size(); ++profile)
  {
    const Row pixels(profiles.GetRow(profile, row), profiles.GetRow(profile, row) + profiles.width);
    std::transform(mean.begin(), mean.end(), pixels.begin(), mean.begin(),
                   [](double sum, double pixel) { return sum + pixel / StripeProfiles::Count; });
    const Row curvature = GetCurvature(pixels);
    curvatures[profile].assign(curvature.begin(), curvature.end());
  }
  RowEvidence evidence(profiles.width);
  const std::vector<float> medians = FindMedians(curvatures);
  evidence.curvature.assign(medians.begin(), medians.end());
  for (auto & curvature : curvatures)
    std::transform(
      curvature.begin(), curvature.end(), medians.begin(), curvature.begin(),
      [](float value, float median) { return static_cast<float>(SigmaPerMedianDeviation) * std::abs(value - median); });
  const std::vector<float> spreads = FindMedians(curvatures);
  evidence.spread.assign(spreads.begin(), spreads.end());
  const Row smooth = FilterByMedian(mean, 9);
  std::transform(mean.begin(), mean.end(), smooth.begin(), evidence.guess.begin(), std::minus<>());
  // What is left has no narrow stripes, and still shows the axis.
  mean = FilterByMedian(mean, 4);
  return evidence;
}

/** What all rows have in common, for faults of whole columns. */
RowEvidence GatherColumns(const std::vector<RowEvidence> & rows)
{
  RowEvidence evidence(rows[0].guess.size());
  ParallelFor(evidence.guess.size(), [&](std::size_t column) {
    std::vector<float> values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](const auto & row) { return row.guess[column]; });
    evidence.guess[column] = FindMedian(values);
    std::ranges::transform(rows, values.begin(), [&](const auto & row) { return row.curvature[column]; });
    const float median = FindMedian(values);
    for (float & value : values)
      value = std::abs(value - median);
    evidence.curvature[column] = median;
    evidence.spread[column] = SigmaPerMedianDeviation * FindMedian(values);
  });
  return evidence;
}

/** Pixels whose difference from their neighbours varies far more than is usual around them. */
std::vector<StripeModel::Gap> FindGaps(const StripeProfiles & profiles, std::size_t row, const MirrorAxis::InRow & axis)
{
  constexpr double ratio = 2.2;
  constexpr double least = 0.005;
  const std::size_t width = profiles.width;
  const float * first = profiles.GetRow(StripeProfiles::Count, row);
  Row unrest(first, first + width);
  unrest.front() = unrest.back() = 0;
  const Row usual = FilterByMedian(unrest, 2);
  std::vector<StripeModel::Gap> gaps;
  for (std::size_t column = 2; column + 2 < width; ++column)
  {
    const double limit =
      ratio * std::max(usual[column - std::min<std::size_t>(column, 5)], usual[std::min(column + 5, width - 1)]) +
      least;
    // Such a pixel also disturbs the curvature of both its neighbours.
    if (std::min({ unrest[column - 1], unrest[column], unrest[column + 1] }) <= limit ||
        unrest[column] < 0.8 * std::max(unrest[column - 1], unrest[column + 1]) || axis.IsMirrored(unrest, column))
      continue;
    const std::size_t pixel = row * width + column;
    gaps.push_back({ pixel, !gaps.empty() && gaps.back().pixel + 1 == pixel ? gaps.back().left + 1 : 1, 1 });
    for (std::size_t back = 1; back < gaps.back().left; ++back)
      ++gaps[gaps.size() - 1 - back].right;
  }
  return gaps;
}

/** How many times the curvature at a column exceeds the mean of that around it. */
double MeasureProminence(const Row & curvature, std::size_t column)
{
  constexpr std::size_t reach = 8;
  constexpr double least = 0.001;
  double sum = 0;
  double count = 0;
  for (std::size_t other = column - std::min(column, reach); other <= column + reach && other < curvature.size();
       ++other)
    if (other + 1 < column || other > column + 1)
    {
      sum += std::abs(curvature[other]);
      ++count;
    }
  return std::abs(curvature[column]) / (sum / count + least);
}

/** Pixels that stand out alone at some rank, once their `offsets` are gone. They get their neighbours' values there. */
std::vector<StripeModel::Bend> FindBends(const StripeProfiles & profiles,
                                         std::size_t row,
                                         const Row & offsets,
                                         const MirrorAxis::InRow & axis)
{
  std::array<Row, StripeProfiles::Count> curvatures;
  Row levels(profiles.width);
  for (std::size_t rank = 0; rank < curvatures.size(); ++rank)
  {
    std::transform(offsets.begin(), offsets.end(), profiles.GetRow(rank, row), levels.begin(),
                   [](double offset, float value) { return value - offset; });
    curvatures[rank] = GetCurvature(levels);
  }
  std::vector<StripeModel::Bend> bends;
  for (std::size_t column = 2; column + 2 < profiles.width; ++column)
  {
    const auto isSpike = [&](const Row & curvature) {
      return std::abs(curvature[column]) > 0.01 && IsLoneSpike(curvature, column) &&
             MeasureProminence(curvature, column) > 8 && !axis.IsMirrored(curvature, column);
    };
    if (std::ranges::none_of(curvatures, isSpike))
      continue;
    StripeModel::Bend bend{ row * profiles.width + column, {}, {} };
    for (std::size_t rank = 0; rank < curvatures.size(); ++rank)
    {
      bend.levels[rank] = static_cast<float>(profiles.GetRow(rank, row)[column] - offsets[column]);
      bend.offsets[rank] =
        MeasureProminence(curvatures[rank], column) > 2 ? static_cast<float>(-curvatures[rank][column] / 2) : 0;
    }
    bends.push_back(bend);
  }
  return bends;
}

} // namespace

StripeModel::StripeModel(const StripeProfiles & profiles)
  : offsets(profiles.width * profiles.height)
{
  std::vector<RowEvidence> rows(profiles.height, RowEvidence(0));
  std::vector<Row> means(profiles.height);
  ParallelFor(profiles.height, [&](std::size_t row) { rows[row] = GatherRow(profiles, row, means[row]); });
  const MirrorAxis axis(means);
  constexpr std::size_t enoughRows = 8;
  const Row ofColumns =
    profiles.height >= enoughRows ? FitStripes(GatherColumns(rows), axis.At(profiles.height / 2)) : Row(profiles.width);

  std::vector<std::vector<Bend>> bendsOfRows(profiles.height);
  std::vector<std::vector<Gap>> gapsOfRows(profiles.height);
  ParallelFor(profiles.height, [&](std::size_t row) {
    rows[row].Subtract(ofColumns);
    Row common = FitStripes(rows[row], axis.At(row));
    std::transform(common.begin(), common.end(), ofColumns.begin(), common.begin(), std::plus<>());
    std::ranges::copy(common, &offsets[row * profiles.width]);
    if (profiles.showBends)
      bendsOfRows[row] = FindBends(profiles, row, common, axis.At(row));
    gapsOfRows[row] = FindGaps(profiles, row, axis.At(row));
  });
  for (std::size_t row = 0; row < profiles.height; ++row)
  {
    bends.insert(bends.end(), bendsOfRows[row].begin(), bendsOfRows[row].end());
    gaps.insert(gaps.end(), gapsOfRows[row].begin(), gapsOfRows[row].end());
  }
}

} // namespace lamino
