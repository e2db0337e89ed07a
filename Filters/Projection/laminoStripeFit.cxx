#include "laminoStripeFit.h"

#include "laminoStatistics.h"

namespace lamino
{
namespace
{

/** A variance, in line integrals, that no detector resolves. */
constexpr double Negligible = 1e-10;

double Square(double value)
{
  return value * value;
}

/** The offsets g with the least sum of weight * (curvature of g - target)^2 + stiffness * g^2. The normal equations
 * have five diagonals, and are solved as L D L^T. */
Row Solve(const Row & target, Row weight, const Row & stiffness)
{
  const std::size_t width = target.size();
  weight.front() = weight.back() = 0;
  // L's two lower diagonals and D, behind two entries that stand for the columns before the first.
  Row near(width + 2);
  Row far(width + 2);
  Row pivot(width + 2);
  Row offsets(width + 4);
  for (std::size_t column = 0, at = 2; column < width; ++column, ++at)
  {
    const std::size_t left = column > 0 ? column - 1 : 0;
    const std::size_t right = std::min(column + 1, width - 1);
    const double diagonal = weight[left] + 4 * weight[column] + weight[right] + stiffness[column];
    pivot[at] = diagonal - Square(near[at - 1]) * pivot[at - 1] - Square(far[at - 2]) * pivot[at - 2];
    const double inverse = 1 / pivot[at];
    near[at] = (-2 * (weight[column] + weight[right]) - near[at - 1] * far[at - 1] * pivot[at - 1]) * inverse;
    far[at] = weight[right] * inverse;
    offsets[at] = weight[left] * target[left] - 2 * weight[column] * target[column] + weight[right] * target[right] -
                  near[at - 1] * offsets[at - 1] - far[at - 2] * offsets[at - 2];
  }
  for (std::size_t at = width + 1; at >= 2; --at)
    offsets[at] = offsets[at] / pivot[at] - near[at] * offsets[at + 1] - far[at] * offsets[at + 2];
  return { offsets.begin() + 2, offsets.end() - 2 };
}

/** The standard deviation of the error that all pixels have, from the curvature that the spread does not explain. */
double EstimateSmallErrors(const RowEvidence & evidence)
{
  Row excess(evidence.curvature.size());
  for (std::size_t column = 0; column < excess.size(); ++column)
    excess[column] = std::max(std::abs(evidence.curvature[column]) - evidence.spread[column], 0.0);
  return SigmaPerMedianDeviation * FindMedian(excess) / std::sqrt(6.0);
}

/** Reweighted least squares. A large offset gets room to be large, and so does a curvature that no stripe explains,
 * such as that of an edge. */
Row Reweight(const RowEvidence & evidence, double smallError, const std::vector<bool> & isSample)
{
  constexpr int iterations = 8;
  const std::size_t width = isSample.size();
  Row offsets = evidence.guess;
  Row fitted = evidence.curvature;
  Row weight(width);
  Row stiffness(width);
  for (int iteration = 0; iteration < iterations; ++iteration)
  {
    for (std::size_t column = 0; column < width; ++column)
    {
      const double doubt = 0.4 * Square(evidence.spread[column]) + Square(0.02 * smallError) +
                           0.5 * Square(fitted[column] - evidence.curvature[column]);
      weight[column] = isSample[column] ? 0 : 1 / (doubt + Negligible);
      stiffness[column] = 1 / ((isSample[column] ? 0 : Square(offsets[column])) + Square(smallError) + Negligible);
    }
    offsets = Solve(evidence.curvature, weight, stiffness);
    fitted = GetCurvature(offsets);
  }
  return offsets;
}

/** Casts doubt on curvature that the other side of the axis shows too. */
void DoubtMirrored(RowEvidence & evidence, double smallError, const MirrorAxis::InRow & axis)
{
  const Row & curvature = evidence.curvature;
  for (std::size_t column = 2; column + 2 < curvature.size(); ++column)
    if (std::abs(curvature[column]) > 7 * smallError && axis.IsMirrored(curvature, column) &&
        !IsLoneSpike(curvature, column - 1) && !IsLoneSpike(curvature, column) && !IsLoneSpike(curvature, column + 1))
      evidence.spread[column] += 2 * std::abs(curvature[column]);
}

/** Whether the offsets around a column drop to nearly nothing within one pixel on both sides, as no wall or edge does.
 */
bool IsSharpBand(const Row & offsets, std::size_t column)
{
  const auto endsSharply = [&](std::ptrdiff_t step) {
    std::size_t end = column;
    while (end < offsets.size() && std::abs(offsets[end] / offsets[column] - 1) < 0.3)
      end += step;
    return end >= offsets.size() || std::abs(offsets[end] / offsets[column]) < 0.15;
  };
  return endsSharply(-1) && endsSharply(1);
}

std::vector<bool> FindSample(const Row & offsets, double smallError, const MirrorAxis::InRow & axis)
{
  const std::size_t width = offsets.size();
  const auto getAround = [&](std::size_t column, std::size_t reach) {
    return std::pair(column - std::min(column, reach), std::min(column + reach + 1, width));
  };
  const auto standsOut = [&](std::size_t column) {
    double limit = 3 * smallError + 1e-4;
    for (auto [other, end] = getAround(column, 2); other < end; ++other)
      limit = std::max(limit, 0.25 * std::abs(offsets[other]));
    return std::abs(offsets[column]) > limit;
  };
  std::vector<bool> isSample(width);
  for (std::size_t left = 0; left + 1 < width; ++left)
    if (offsets[left] * offsets[left + 1] > 0 && standsOut(left) && standsOut(left + 1))
      for (const std::size_t column : { left, left + 1 })
        if (axis.IsMirrored(offsets, column) || (!axis.HasImage(column, width) && !IsSharpBand(offsets, column)))
          for (auto [other, end] = getAround(column, 3); other < end; ++other)
            isSample[other] = true;
  return isSample;
}

} // namespace

Row GetCurvature(const Row & row)
{
  Row curvature(row.size());
  for (std::size_t column = 1; column + 1 < row.size(); ++column)
    curvature[column] = row[column - 1] - 2 * row[column] + row[column + 1];
  return curvature;
}

bool IsLoneSpike(const Row & curvature, std::size_t column)
{
  const auto isFlank = [&](double value) {
    return std::abs(value + curvature[column] / 2) < 0.2 * std::abs(curvature[column]);
  };
  return isFlank(curvature[column - 1]) && isFlank(curvature[column + 1]);
}

Row FilterByMedian(const Row & row, std::size_t radius)
{
  // Counting has no branch to mispredict, unlike a binary search.
  const auto countBelow = [](const Row & values, double limit) {
    return std::ranges::count_if(values, [&](double value) { return value < limit; });
  };
  Row smooth(row.size());
  Row sorted;
  for (std::size_t column = 0, first = 0, end = 0; column < row.size(); ++column)
  {
    const std::size_t reach = std::min({ radius, column, row.size() - 1 - column });
    for (; end <= column + reach; ++end)
      sorted.insert(sorted.begin() + countBelow(sorted, row[end]), row[end]);
    for (; first < column - reach; ++first)
      sorted.erase(sorted.begin() + countBelow(sorted, row[first]));
    smooth[column] = sorted[reach];
  }
  return smooth;
}

void RowEvidence::Subtract(const Row & offsets)
{
  const Row explained = GetCurvature(offsets);
  std::transform(curvature.begin(), curvature.end(), explained.begin(), curvature.begin(), std::minus<>());
  std::transform(guess.begin(), guess.end(), offsets.begin(), guess.begin(), std::minus<>());
}

Row FitStripes(RowEvidence evidence, const MirrorAxis::InRow & axis)
{
  const double smallError = EstimateSmallErrors(evidence);
  const std::vector<bool> nowhere(evidence.guess.size());
  Row offsets = Reweight(evidence, smallError, nowhere);
  const std::vector<bool> isSample = FindSample(offsets, smallError, axis);
  const Row spread = evidence.spread;
  DoubtMirrored(evidence, smallError, axis);
  return isSample == nowhere && evidence.spread == spread ? offsets : Reweight(evidence, smallError, isSample);
}

} // namespace lamino
