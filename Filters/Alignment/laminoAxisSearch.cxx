#include "laminoAxisSearch.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoJitter.h"
#include "laminoOverlapMatch.h"
#include "laminoPoseSearch.h"
#include "laminoSeam.h"
#include "laminoSeamMatch.h"
#include "laminoTransfer.h"
#include "laminoViewShares.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

namespace lamino
{
namespace
{

/** Less is tomography. */
constexpr double LeastTilt = Radians(0.1);

/** From the finest to one at which a rough guess is within a pixel. */
std::vector<ViewLevel> MakeLevels(const ViewLevel & finest, bool keepsRows)
{
  constexpr std::size_t coarsestWidth = 48;
  std::vector<ViewLevel> levels{ finest };
  while (levels.back().size[0] / 2 >= coarsestWidth && (!keepsRows || levels.back().size[1] >= AxisSearch::EnoughRows))
    levels.push_back(levels.back().Halve());
  return levels;
}

Alignment ToAlignment(const PoseFit & fit, const AxisPose & start)
{
  const auto take = [&](std::size_t parameter) {
    return fit.uncertainty[parameter] > 0 ? Estimate{ fit.pose[parameter], fit.uncertainty[parameter] }
                                          : Estimate{ start[parameter], {} };
  };
  return { take(0), take(1), take(2) };
}

/** Whether the mean view is far fainter about this share of its width than at the other edge. Air fits any axis. */
bool IsAir(const ViewLevel & mean, double place)
{
  const auto columns = DownloadTable<float>(BinViews(mean.pixels, mean.size, { 1, mean.size[1] }));
  const auto count = static_cast<std::ptrdiff_t>(DivideRoundingUp(columns.size(), 5));
  const double air = std::min(std::ranges::min(columns), 0.02F) * static_cast<double>(count);
  const double left = std::accumulate(columns.begin(), columns.begin() + count, -air);
  const double right = std::accumulate(columns.end() - count, columns.end(), -air);
  return place < 0.5 ? left < 0.3 * right : right < 0.3 * left;
}

/** The ways to an axis, for the views of one scan. */
struct Attempt
{
  /** Two sums of views that face each other. */
  Consistency Compare(const ViewLevel & pair) const
  {
    return { pair.RemoveStripes(2), { 0, Pi }, { 1, 1 }, { setting.centerRow, setting.isTomography } };
  }

  std::optional<PoseFit> OverFullTurn(const Orbit & orbit, const std::vector<double> & shares) const
  {
    // The mean view holds all stripes, and what is left without it is as consistent as before.
    std::map<std::size_t, ViewLevel> means;
    for (const ViewLevel & level : search.levels)
      level.Subtract(means[level.size[0]] = level.Combine({ shares }));
    const auto prepare = [&](const ViewLevel & level) { return Consistency(level, orbit.angles, shares, setting); };
    const auto & coarsest = search.levels.back().size;
    const bool isSparse = coarsest[2] < 2 * coarsest[0] && coarsest[1] >= AxisSearch::EnoughRows / 2;
    // In tomography the edges are quick to try, and a search of the middle is slowest when it finds nothing.
    const bool edgesComeFirst = expectsOffsetAxis || std::abs(start[1]) < LeastTilt;
    auto atEdge = moves && edgesComeFirst ? NearEdges(orbit, shares, means.begin()->second) : std::nullopt;
    if (atEdge && (expectsOffsetAxis || atEdge->significanceInOneRow > OfMovingViews.beyondDoubt))
      return atEdge;
    if (moves || isSparse)
      if (auto fit = search.Run(prepare, start, { true, findsRoll, findsRoll }, moves ? OfMovingViews : OfSparseViews))
        return fit;
    if (moves && !edgesComeFirst)
      atEdge = NearEdges(orbit, shares, means.begin()->second);
    if (atEdge)
      return atEdge;
    if (moves && findsRoll && start[1] != 0)
      if (const auto other =
            search.Run(prepare, { start[0], -start[1], start[2] }, { true, true, true }, OfMovingViews))
        throw Undecided(
          fmt::format("The views fit a tilt of {:.1f} degrees. Change the sign of the tilt, or reverse the angles.",
                      Degrees(other->pose[1])));
    // In any beam, the mean is its own mirror image.
    return ByMirror([&](const ViewLevel & level) { return Compare(means.at(level.size[0]).Combine({ { 1 }, { 1 } })); },
                    OfStillImage);
  }

  /** An offset axis, where opposite views overlap by less than half of the detector. */
  std::optional<PoseFit> NearEdges(const Orbit & orbit,
                                   const std::vector<double> & shares,
                                   const ViewLevel & mean) const
  {
    const ViewLevel & finest = search.levels.front();
    Consistency::Setting tight = setting;
    tight.sideMargin = 1;
    const auto prepare = [&](const ViewLevel & level) { return Consistency(level, orbit.angles, shares, tight); };
    const auto fitNear = [&](double center, double range, bool findsAll) {
      return PoseSearch{ search.levels, range, search.progress }.Run(prepare, { center, start[1], start[2] },
                                                                     { true, findsAll, findsAll }, OfOverlap);
    };

    const double width = finest.scale[0] * static_cast<double>(finest.size[0]);
    std::optional<PoseFit> best;
    if (std::abs(start[1]) < LeastTilt && setting.HasMirrorImages())
    {
      best = MatchOverlap(finest, orbit.angles, shares, setting.sourceDistance);
      const double middleRow = finest.first[1] + finest.scale[1] * static_cast<double>(finest.size[1] - 1) / 2;
      if (best)
        best->pose[0] += std::tan(start[2]) * (middleRow - setting.centerRow) / finest.aspect;
    }
    else
      for (const double place : { 0.12, 0.88 })
        if (const auto fit =
              IsAir(mean, place) ? std::nullopt : fitNear(finest.first[0] + place * width, 0.12 * width, false);
            fit && (!best || fit->significanceInOneRow > best->significanceInOneRow))
          best = fit;

    // A narrow overlap is too short a lever for the angles, whose errors the rim then magnifies.
    const bool hasLever = best && std::abs((best->pose[0] - finest.first[0]) / width - 0.5) < 0.4;
    if (const auto all = hasLever && findsRoll ? fitNear(best->pose[0], 0.02 * width, true) : std::nullopt;
        all && all->uncertainty[1] < Radians(1))
      return all;
    return best;
  }

  std::optional<PoseFit> AtSeam(const Seam & seam, const std::vector<double> & shares)
  {
    // Detail that moves by more than a pixel or two across the seam would not meet itself there.
    const auto getMotion = [&](const ViewLevel & level) {
      return seam.GetGap() * static_cast<double>(level.size[0]) / 2;
    };
    while (search.levels.size() > 1 && getMotion(search.levels.front()) > 2.5)
      search.levels.erase(search.levels.begin());
    if (!seam.IsClosed() || getMotion(search.levels.front()) > 3)
      throw Undecided("The axis can only be found from a half turn or more, in small steps.");
    // Views stand in for each other while the sample's rim moves by no more than `motion` pixels.
    const auto makePair = [&](const ViewLevel & level, double motion, std::size_t fewest) {
      ViewLevel pair = level.Combine(seam.GetWeights(2 * motion / static_cast<double>(level.size[0]), fewest));
      // Each of the two is a sum of five views.
      std::vector<double> five = shares;
      std::ranges::transform(five, five.begin(), [](double share) { return 5 * share; });
      pair.SubtractStripes(level, five);
      return pair;
    };
    std::optional<PoseFit> match;
    for (auto level = search.levels.begin(); level != search.levels.end() && moves && !match; ++level)
      match = MatchSeam(makePair(*level, 1.2, 2), start[0], search.range);
    if (match)
    {
      start[0] = match->pose[0];
      search.range /= 10;
    }
    // Fine detail does not outlast the smoothing that a fit of the roll needs.
    auto fit = match && !findsRoll && start[2] == 0
                 ? match
                 : ByMirror([&](const ViewLevel & level) { return Compare(makePair(level, 3, 3)); },
                            moves ? OfMovingSeam : OfStillImage);
    fit = fit || start[2] != 0 ? fit : match;
    if (const ViewLevel & finest = search.levels.front(); fit)
      fit->uncertainty[0] = std::hypot(fit->uncertainty[0], 0.05 * std::pow(getMotion(finest), 2) * finest.scale[0]);
    return fit;
  }

  /** Where nothing moves, a blemish is as good a mirror image as a round sample. That can only confirm a centre. */
  std::optional<PoseFit> ByMirror(const std::function<Consistency(const ViewLevel &)> & prepare,
                                  const Demand & demand) const
  {
    if (!setting.HasMirrorImages())
      return std::nullopt;
    auto fit = search.Run(prepare, { start[0], 0, start[2] }, { true, false, findsRoll }, demand);
    if (!fit || moves)
      return fit;
    return mayConfirm && std::abs(std::exchange(fit->pose[0], start[0]) - start[0]) < 0.5 ? fit : std::nullopt;
  }

  PoseSearch search;
  AxisPose start;
  Consistency::Setting setting;
  bool findsRoll;
  bool mayConfirm;
  bool expectsOffsetAxis;
  bool moves = false;
};

} // namespace

bool AxisSearch::NeedsRows(const Trajectory & guess) const
{
  const Orbit & orbit = guess.orbit.value();
  return (findsTiltAndRoll && guess.stack.GetSize(1) >= EnoughRows) || std::abs(orbit.tilt) >= LeastTilt ||
         orbit.roll != 0 || !orbit.FacesBeam();
}

Alignment AxisSearch::Run(const ViewLevel & finest, const Trajectory & guess) const
{
  const auto & whole = guess.stack;
  const auto [center, centerRow] = guess.center;
  const Orbit & orbit = guess.orbit.value();
  const bool isTomography = std::abs(orbit.tilt) < LeastTilt;
  const bool findsRoll = findsTiltAndRoll && whole.GetSize(1) >= EnoughRows;
  const bool needsRows = NeedsRows(guess);
  const double range = (hasCenter ? 0.2 : 0.3) * static_cast<double>(whole.GetSize(0));
  Attempt attempt{ { MakeLevels(finest, needsRows), range, progress },
                   { center, orbit.tilt, orbit.roll },
                   { centerRow, !needsRows, orbit.cone ? orbit.cone->sourceToDetector / guess.pixelSize[0] : HUGE_VAL,
                     orbit.detectorPitch, orbit.detectorYaw },
                   findsRoll,
                   !findsTiltAndRoll && !expectsOffsetAxis,
                   expectsOffsetAxis };

  const std::vector<double> & angles = orbit.angles;
  const std::vector<double> shares = ComputeViewShares(angles, blankViews, WidestBridge);
  const bool isFullTurn = IsFullTurn(angles, blankViews, WidestBridge);
  if (!isFullTurn && (!isTomography || orbit.cone))
    throw Undecided(
      "The axis of a tilted scan or a cone beam can only be found from a full turn without a missing wedge.");
  const auto & levels = attempt.search.levels;
  const auto isSmall = [](const ViewLevel & level) { return level.size[0] <= 320; };
  const ViewLevel small = *std::find_if(levels.begin(), levels.end() - 1, isSmall);
  const double jitter = measuresDisagreement ? MeasureJitter(small, angles, shares) : 0;
  attempt.moves = attempt.search.levels.back().HasMovingDetail(angles, shares);
  const auto fit = isFullTurn ? attempt.OverFullTurn(orbit, shares) : attempt.AtSeam(Seam(angles, blankViews), shares);
  if (!fit && jitter > 0)
    throw Undecided("The views cannot decide where the axis is, and jump about from one to the next. Give `motion`.");
  if (!fit)
    throw Undecided("The views cannot decide where the axis is: at no centre do they agree better than noise would. Is "
                    "the sample in view, and are the angles right?");
  Alignment alignment = ToAlignment(*fit, attempt.start);
  alignment.jitter = jitter;
  if (measuresDisagreement && isFullTurn && attempt.moves && jitter == 0)
    alignment.drift = MeasureDrift(small, angles, shares, attempt.setting,
                                   { alignment.center.value, alignment.tilt.value, alignment.roll.value });
  alignment.center.uncertainty = std::hypot(*alignment.center.uncertainty, (jitter + alignment.drift) / 2);
  if (findsTiltAndRoll && !isTomography && !(alignment.tilt.uncertainty.value_or(HUGE_VAL) < Radians(1)))
  {
    // The centre alone is all that a cone's mean view or a narrow overlap shows.
    const bool isOffset = std::abs((alignment.center.value - static_cast<double>(whole.GetIndex(0))) /
                                     static_cast<double>(whole.GetSize(0)) -
                                   0.5) > 0.25;
    if (alignment.tilt.uncertainty || !(orbit.cone || isOffset))
      throw Undecided("The views cannot decide the tilt. That needs a good guess, 24 rows, and detail off the axis.");
  }
  return alignment;
}

} // namespace lamino
