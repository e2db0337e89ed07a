#include "laminoMirrorAxis.h"

#include "laminoArithmetic.h"
#include "laminoParallel.h"
#include "laminoStatistics.h"

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

/** The slopes along every `step`-th row. What all share, as a faulty band of columns does, counts little, and many
 * gentle slopes outweigh a few steep ones. */
std::vector<std::vector<float>> GetSlopes(const std::vector<std::vector<double>> & rows, std::size_t step)
{
  std::vector slopes(rows.size() / step, std::vector<float>(rows[0].size() - 1));
  std::vector<double> inColumn(slopes.size());
  for (std::size_t column = 0; column < slopes[0].size(); ++column)
  {
    const auto getSlope = [&](std::size_t index) {
      return rows[index * step][column + 1] - rows[index * step][column];
    };
    for (std::size_t index = 0; index < slopes.size(); ++index)
      inColumn[index] = getSlope(index);
    const double shared = 0.97 * FindMedian(inColumn);
    for (std::size_t index = 0; index < slopes.size(); ++index)
      slopes[index][column] =
        static_cast<float>(std::copysign(std::sqrt(std::abs(getSlope(index) - shared)), getSlope(index) - shared));
  }
  return slopes;
}

/** For each sum of two columns, how well the slopes there mirror each other. */
std::vector<float> ScoreSums(const std::vector<float> & slopes)
{
  std::vector<float> scores(2 * slopes.size() + 2);
  for (std::size_t first = 0; first < slopes.size(); ++first)
    for (std::size_t second = 0; second < slopes.size(); ++second)
      scores[first + second + 1] -= slopes[first] * slopes[second];
  return scores;
}

} // namespace

MirrorAxis::MirrorAxis(const std::vector<std::vector<double>> & rows)
  : m_MiddleRow(static_cast<double>(rows.size() - 1) / 2)
{
  constexpr std::size_t enoughRows = 128;
  const std::size_t step = DivideRoundingUp(rows.size(), enoughRows);
  std::vector<std::vector<float>> scores = GetSlopes(rows, step);
  ParallelFor(scores.size(), [&](std::size_t index) { scores[index] = ScoreSums(scores[index]); });

  const auto sums = static_cast<long>(scores[0].size());
  const auto maxLean = static_cast<long>(2 * std::tan(Radians(3)) * m_MiddleRow);
  float best = 0;
  // Upright first, which then wins a tie.
  for (long trial = 0; trial <= 2 * maxLean; ++trial)
  {
    const long lean = trial % 2 == 0 ? trial / 2 : -(trial + 1) / 2;
    const double perRow = static_cast<double>(lean) / std::max(m_MiddleRow, 1.0);
    std::vector<float> total(sums);
    for (std::size_t index = 0; index < scores.size(); ++index)
    {
      const long shift = std::lround(perRow * (static_cast<double>(index * step) - m_MiddleRow));
      for (long sum = std::max(0L, -shift); sum < std::min(sums, sums - shift); ++sum)
        total[sum] += scores[index][sum + shift];
    }
    if (const auto peak = std::ranges::max_element(total); *peak > best)
    {
      best = *peak;
      m_Sum = peak - total.begin();
      m_SumPerRow = perRow;
    }
  }
}

MirrorAxis::InRow MirrorAxis::At(std::size_t row) const
{
  return { m_Sum + std::lround(m_SumPerRow * (static_cast<double>(row) - m_MiddleRow)) };
}

bool MirrorAxis::InRow::IsMirrored(const std::vector<double> & values, std::size_t column) const
{
  const long mirrored = sum - static_cast<long>(column);
  for (long other = std::max(mirrored - 1, 0L); other <= mirrored + 1 && other < static_cast<long>(values.size());
       ++other)
    if (values[other] / values[column] > 0.3)
      return true;
  return false;
}

} // namespace lamino
