#include "laminoGeometryEstimator.h"

#include "laminoArithmetic.h"

#include "laminoPoseFit.h"
#include "laminoSeam.h"
#include "laminoViewShares.h"

#include <fmt/core.h>

#include <map>

namespace lamino
{
namespace
{

/** The least significance that a fit must have, in all and in one row. Noise alone stayed below these in trials. */
struct Demand
{
  double significance;
  double inOneRow;
};

constexpr Demand OfMovingViews{ 6, 0 };
constexpr Demand OfMovingSeam{ 6, 2.5 };
/** Few views share little with their neighbours, but still agree under the right pose. */
constexpr Demand OfSparseViews{ 10, 1.3 };
/** No chance pattern of stripes is so good a mirror image. */
constexpr Demand OfStillImage{ 6, 5.5 };

/** Fewer rows than this cannot show the tilt or the roll. */
constexpr std::size_t EnoughRows = 24;

/** From the finest that is worth its time and memory, to one at which a rough guess is within a pixel. */
std::vector<ViewLevel> LoadLevels(const Device::Pointer & device,
                                  ProjectionImage * views,
                                  bool keepsRows,
                                  const std::function<void(double)> & progress)
{
  constexpr std::size_t finestWidth = 512;
  constexpr std::size_t coarsestWidth = 48;
  const auto size = views->GetLargestPossibleRegion().GetSize();
  const auto hasRows = [&](std::size_t rows) { return !keepsRows || rows >= EnoughRows / 2; };
  const std::size_t room =
    std::min(device->GetInfo().maxAllocation, device->GetInfo().globalMemory / 6) / sizeof(float);
  std::size_t factor = 1;
  while (factor < size[0] &&
         ((size[0] / factor > finestWidth && hasRows(size[1] / (factor + 1) / 2) && size[1] >= EnoughRows) ||
          size[0] / factor * DivideRoundingUp(size[1], factor) * size[2] > room))
    ++factor;
  std::vector<ViewLevel> levels{ ViewLevel::Load(device, views, factor, progress) };
  while (levels.back().size[0] / 2 >= coarsestWidth && hasRows(levels.back().size[1] / 2))
    levels.push_back(levels.back().Halve());
  return levels;
}

struct Search
{
  /** Goes from coarse to fine, and gives the most certain fit. Empty if none stands out from noise. */
  std::optional<PoseFit> Run(const std::function<Consistency(const ViewLevel &)> & prepare,
                             const AxisPose & start,
                             const std::array<bool, 3> & isFree,
                             const Demand & demand) const
  {
    std::optional<PoseFit> best;
    AxisPose pose = start;
    int searches = 0;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level)
    {
      progress(static_cast<double>(level - levels.rbegin()) / static_cast<double>(levels.size()));
      const Consistency consistency = prepare(*level);
      // A sample with only fine detail shows nothing at the coarsest levels.
      if (!best)
      {
        const auto found = searches++ < 3 ? SearchCenter(consistency, start, range) : std::nullopt;
        if (!found)
          continue;
        pose = *found;
      }
      const std::size_t points = std::min<std::size_t>(level->size[0] * 32, 8192) / (isFree[2] ? 1 : 2);
      const PoseFit fit = FitPose(consistency, pose, isFree, std::max<std::size_t>(points, 1024));
      if (!(fit.significance >= demand.significance && fit.significanceInOneRow >= demand.inOneRow) ||
          !std::isfinite(fit.uncertainty[0]))
        continue;
      // A coarse level hides errors that its own scatter does not show.
      if (!best || fit.uncertainty[0] < 1.5 * best->uncertainty[0] + 0.02 * level->scale[0])
        best = fit;
      pose = best->pose;
    }
    return best;
  }

  std::vector<ViewLevel> levels;
  /** Columns to either side of the guess. */
  double range;
  std::function<void(double)> progress;
};

Alignment ToAlignment(const PoseFit & fit, const AxisPose & start)
{
  const auto take = [&](std::size_t parameter) {
    return fit.uncertainty[parameter] > 0 ? Estimate{ fit.pose[parameter], fit.uncertainty[parameter] }
                                          : Estimate{ start[parameter], {} };
  };
  return { take(0), take(1), take(2) };
}

} // namespace

Alignment GeometryEstimator::Run(ProjectionImage * views, const Geometry & guess) const
{
  views->UpdateOutputInformation();
  const auto whole = views->GetLargestPossibleRegion();
  guess.Verify(whole.GetSize(2));
  const auto getMiddle = [&](unsigned int axis) {
    return static_cast<double>(whole.GetIndex(axis) + whole.GetUpperIndex()[axis]) / 2;
  };
  const AxisPose start{ guess.GetCenter().value_or(getMiddle(0)), guess.GetTilt(), guess.GetRoll() };
  const double centerRow = guess.GetCenterRow().value_or(getMiddle(1));
  const bool isTomography = std::abs(guess.GetTilt()) < Radians(0.1);
  const bool findsRoll = findsTiltAndRoll && whole.GetSize(1) >= EnoughRows;
  const bool needsRows = findsRoll || !isTomography || guess.GetRoll() != 0;
  const auto report = [&](double from, double to) {
    return [=](double fraction) {
      if (progress)
        progress(from + (to - from) * fraction);
    };
  };
  const Search search{ LoadLevels(device ? device : Device::GetDefault(), views, needsRows, report(0, 0.6)),
                       (guess.GetCenter() ? 0.2 : 0.3) * static_cast<double>(whole.GetSize(0)), report(0.6, 1) };

  const std::vector<double> & angles = guess.GetAngles();
  const std::set<std::size_t> blank = findBlankViews ? findBlankViews() : std::set<std::size_t>();
  const std::vector<double> shares = ComputeViewShares(angles, blank);
  const auto compare = [&](const ViewLevel & pair) {
    return Consistency(pair.RemoveStripes(), { 0, Pi }, { 1, 1 }, centerRow, !needsRows);
  };
  const AxisPose upright{ start[0], 0, start[2] };

  const bool isFullTurn = IsFullTurn(angles, blank);
  const Seam seam(angles, blank);
  if (!isFullTurn && !isTomography)
    throw Undecided("The axis of a tilted scan can only be found from a full turn without a missing wedge.");
  if (!isFullTurn && !seam.IsClosed())
    throw Undecided("The axis can only be found from a half turn or more, in at least 8 views.");

  const bool moves = search.levels.back().HasMovingDetail(angles, shares);

  std::optional<PoseFit> fit;
  if (isFullTurn)
  {
    // The mean view holds all stripes, and what is left without it is as consistent as before.
    std::map<std::size_t, ViewLevel> means;
    for (const ViewLevel & level : search.levels)
      level.Subtract(means[level.size[0]] = level.Combine({ shares }));
    const auto prepare = [&](const ViewLevel & level) {
      return Consistency(level, angles, shares, centerRow, !needsRows);
    };
    fit = search.Run(prepare, start, { true, findsRoll, findsRoll },
                     moves ? OfMovingViews : (whole.GetSize(1) >= EnoughRows / 2 ? OfSparseViews : OfStillImage));
    if (!fit && moves && findsRoll && !isTomography)
      if (const auto other =
            search.Run(prepare, { start[0], -start[1], start[2] }, { true, true, true }, OfMovingViews))
        throw Undecided(
          fmt::format("The views fit a tilt of {:.1f} degrees. Change the sign of the tilt, or reverse the angles.",
                      Degrees(other->pose[1])));
    // A sample that is round about the axis is in the mean alone, which is then its own mirror image.
    if (!fit)
      fit = search.Run(
        [&](const ViewLevel & level) {
          return compare(means.at(level.size[0]).Combine({ { 1 }, { 1 } }));
        },
        upright, { true, false, findsRoll }, OfStillImage);
  }
  else
    fit = search.Run([&](const ViewLevel & level) { return compare(level.Combine(seam.GetWeights(level.size[0]))); },
                     upright, { true, false, findsRoll }, moves ? OfMovingSeam : OfStillImage);
  if (!fit)
    throw Undecided("The views cannot decide where the axis is: at no centre do they agree better than noise would. Is "
                    "the sample in view, and are the angles right?");
  const Alignment alignment = ToAlignment(*fit, start);
  if (findsTiltAndRoll && !isTomography && !alignment.tilt.uncertainty)
    throw Undecided("The views cannot decide the tilt: the guess is too far off, they have too few rows, or the sample "
                    "looks the same from all sides.");
  return alignment;
}

} // namespace lamino
