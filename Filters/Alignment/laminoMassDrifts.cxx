#include "laminoMassDrifts.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoSampleExtent.h"
#include "laminoShifts.h"
#include "laminoStatistics.h"
#include "laminoTransfer.h"

#include <numeric>
#include <vnl/algo/vnl_svd.h>

namespace lamino
{

namespace
{

using Vector = vnl_vector<double>;
using Matrix = vnl_matrix<double>;

Vector Count(std::size_t length)
{
  Vector indices(length);
  std::iota(indices.begin(), indices.end(), 0.0);
  return indices;
}

/** Each view's mean row (axis 0) or mean column (1). */
struct Profiles
{
  Profiles(const ViewLevel & level, std::size_t axis)
    : values(level.size[2], level.size[axis])
    , first(level.first[axis])
    , scale(level.scale[axis])
  {
    const auto means = DownloadTable<float>(
      BinViews(level.pixels, level.size, { axis == 0 ? 1 : level.size[0], axis == 0 ? level.size[1] : 1 }));
    std::ranges::copy(means, values.begin());
  }

  Matrix values;
  double first;
  double scale;
};

/** The centres of mass above a line through the air at both ends, and how wrong they may be other than by noise. Empty
 * without such air. */
std::optional<Drift> FindCentroids(const Profiles & profiles, const Vector & counts, bool isCone)
{
  const unsigned int width = profiles.values.cols();
  const unsigned int strip = width / 25 + 1;
  const Vector places = Count(width);
  Vector centroids(counts.size(), 0);
  Vector masses(counts.size(), 0);
  std::vector<double> spreads;
  std::vector<double> airs;
  for (unsigned int view = 0; view < counts.size() && width >= 12; ++view)
    if (counts[view] > 0)
    {
      Vector row = profiles.values.get_row(view);
      const double left = row.extract(strip).mean();
      const double right = row.extract(strip, width - strip).mean();
      row -= (places - (strip - 1) / 2.0) * ((right - left) / (width - strip)) + left;
      masses[view] = row.sum();
      if (!(masses[view] > 0))
        return std::nullopt;
      const double centroid = dot_product(row, places) / masses[view];
      spreads.push_back(
        std::sqrt(std::abs(dot_product(row, element_product(places, places - centroid)) / masses[view])));
      airs.push_back(std::max(left, right) / row.mean());
      centroids[view] = profiles.first + centroid * profiles.scale;
    }
  if (airs.empty() || FindQuantile(airs, 0.9) > 0.2)
    return std::nullopt;

  // Mass that comes and goes, by beam hardening or through an edge, moves the centroid by about its spread. In a cone
  // most of that change is the magnification's, which does no harm.
  const Vector changes = masses * (counts.sum() / masses.sum()) - counts;
  const double change = std::sqrt(std::max(std::pow(changes.rms(), 2) - std::pow(MeasureNoise(changes), 2), 0.0));
  return Drift{ centroids, FindMedian(spreads) * profiles.scale * change * (isCone ? 0.3 : 1) };
}

/** How far each profile lies from their mean, to first order. Its quarters tell how wrong that may be. */
std::optional<Drift> MatchProfiles(const Profiles & profiles, const Vector & counts, const SlowDrifts & slow)
{
  constexpr unsigned int parts = 4;
  const unsigned int length = profiles.values.cols();
  if (length < 12)
    return std::nullopt;
  const Vector mean = counts * profiles.values / counts.sum();
  Vector slopes = (mean.extract(length - 2, 2) - mean.extract(length - 2)) / (2 * profiles.scale);
  // A flickering beam lifts the whole profile.
  slopes -= slopes.mean();
  Matrix pulls(counts.size(), parts, 0);
  Vector weights(parts, 0);
  for (unsigned int view = 0; view < counts.size(); ++view)
  {
    Vector misses = (profiles.values.get_row(view) - mean).extract(length - 2, 1) * counts[view];
    misses -= misses.mean();
    for (unsigned int index = 0; index < misses.size(); ++index)
      pulls(view, index * parts / misses.size()) -= misses[index] * slopes[index];
  }
  for (unsigned int index = 0; index < slopes.size(); ++index)
    weights[index * parts / slopes.size()] += slopes[index] * slopes[index];
  if (!(weights.sum() > 0))
    return std::nullopt;
  const Vector shifts = pulls * Vector(parts, 1) / weights.sum();
  double variance = 0;
  for (unsigned int part = 0; part < parts; ++part)
    variance += std::pow(
      slow.Extract(1, pulls.get_column(part) - shifts * weights[part]).rms() / (weights.sum() - weights[part]), 2);
  return Drift{ shifts, std::sqrt(variance) };
}

} // namespace

std::array<std::optional<Drift>, 2> MeasureMassDrifts(const ViewLevel & level,
                                                      const Trajectory & trajectory,
                                                      const std::vector<Shift> & shifts,
                                                      const std::set<std::size_t> & blankViews,
                                                      const SlowDrifts & slow)
{
  // A cone bends the sinusoid, by even harmonics of du, which only opposite views can tell from a drift.
  const bool isCone = trajectory.IsCone();
  if (isCone && (!slow.IsFullTurn() || Field(trajectory).isTilted))
    return {};
  // All views must hold the same rows of a tall sample, and keep their air at the sides.
  Vector counts(shifts.size());
  std::vector<Shift> lifts(shifts.size());
  for (std::size_t view = 0; view < shifts.size(); ++view)
  {
    counts[view] = !blankViews.contains(view) ? 1 : 0;
    lifts[view][1] = shifts[view][1] + ProjectVoxel(trajectory.matrices[view], {})[1] - trajectory.center[1];
  }
  const auto rows = level.UnshiftAndCrop(lifts);
  auto across = rows ? FindCentroids({ *rows, 0 }, counts, isCone) : std::nullopt;
  if (!across)
    return {};
  const Profiles columns(*rows, 1);
  auto down = FindCentroids(columns, counts, isCone);
  const bool isUpright = std::abs(trajectory.GetTilt()) < Radians(1) && trajectory.orbit;
  if (const auto matched = isUpright ? MatchProfiles(columns, counts, slow) : std::nullopt;
      matched && (!down || matched->uncertainty < down->uncertainty))
    down = matched;

  // The centre of mass itself moves as any point does. With a roll, its height also moves it along the rows.
  const Vector masses = (counts * columns.values).apply(std::abs);
  const double height =
    columns.first + columns.scale * dot_product(masses, Count(masses.size())) / masses.sum() - trajectory.center[1];
  std::array<Matrix, 2> moves{ Matrix(shifts.size(), 3, 0), Matrix(shifts.size(), 3, 0) };
  for (std::size_t view = 0; view < shifts.size(); ++view)
  {
    const ViewMatrix centered = CenterOnOrigin(trajectory.matrices[view]);
    across->shifts[view] -=
      counts[view] * (ProjectVoxel(trajectory.matrices[view], {})[0] + height * centered[0][2] / centered[1][2]);
    for (std::size_t axis = 0; axis < 2 && counts[view] > 0; ++axis)
      moves[axis].set_row(view, std::array{ centered[axis][0], centered[axis][1], 1.0 }.data());
  }
  Vector place = vnl_svd<double>(moves[0], -1e-9).solve(across->shifts);
  place[2] = 0;

  std::array drifts{ across, down };
  for (std::size_t axis = 0; axis < 2 && drifts[axis]; ++axis)
  {
    auto & [own, uncertainty] = *drifts[axis];
    own -= moves[axis] * place;
    if (axis == 1)
    {
      own += GetAlong(1, shifts);
      own -= dot_product(own, counts) / counts.sum();
    }
    uncertainty = std::hypot(uncertainty, MeasureNoise(own - GetAlong(axis, shifts)) * slow.GetNoiseShare(axis));
    own = slow.Extract(axis, own);
  }
  return drifts;
}

} // namespace lamino
