#include "laminoGeometryEstimator.h"

#include "laminoArithmetic.h"

#include "laminoPoseSearch.h"
#include "laminoSeam.h"
#include "laminoViewShares.h"

#include <fmt/core.h>

#include <map>

namespace lamino
{
namespace
{

/** Fewer rows than this cannot show the tilt or the roll. */
constexpr std::size_t EnoughRows = 24;

bool HasRows(std::size_t rows, bool keepsRows)
{
  return !keepsRows || rows >= EnoughRows / 2;
}

std::size_t CountLevelBytes(const itk::Size<3> & stack, std::size_t factor)
{
  return stack[0] / factor * DivideRoundingUp(stack[1], factor) * stack[2] * sizeof(float);
}

/** The binning of the finest level that is worth its time and memory. */
std::size_t ChooseFactor(const DeviceInfo & device, const itk::Size<3> & size, bool keepsRows)
{
  constexpr std::size_t finestWidth = 512;
  const std::size_t room = std::min({ device.maxAllocation, device.globalMemory / 6, std::size_t{ 1 } << 30U });
  std::size_t factor = 1;
  while (factor < size[0] &&
         ((size[0] / factor > finestWidth && HasRows(size[1] / (factor + 1) / 2, keepsRows) && size[1] >= EnoughRows) ||
          CountLevelBytes(size, factor) > room))
    ++factor;
  return factor;
}

/** From the finest to one at which a rough guess is within a pixel. */
std::vector<ViewLevel> LoadLevels(const Device::Pointer & device,
                                  ProjectionImage * views,
                                  bool keepsRows,
                                  const std::function<void(double)> & progress)
{
  constexpr std::size_t coarsestWidth = 48;
  const std::size_t factor =
    ChooseFactor(device->GetWholeInfo(), views->GetLargestPossibleRegion().GetSize(), keepsRows);
  std::vector<ViewLevel> levels{ ViewLevel::Load(device, views, factor, progress) };
  while (levels.back().size[0] / 2 >= coarsestWidth && HasRows(levels.back().size[1] / 2, keepsRows))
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

/** The ways to an axis, for the views of one scan. */
struct Attempt
{
  /** Two sums of views that face each other. */
  Consistency Compare(const ViewLevel & pair) const
  {
    return { pair.RemoveStripes(2), { 0, Pi }, { 1, 1 }, centerRow, !needsRows };
  }

  std::optional<PoseFit> OverFullTurn(const Geometry & guess, const std::vector<double> & shares) const
  {
    // The mean view holds all stripes, and what is left without it is as consistent as before.
    std::map<std::size_t, ViewLevel> means;
    for (const ViewLevel & level : search.levels)
      level.Subtract(means[level.size[0]] = level.Combine({ shares }));
    const auto prepare = [&](const ViewLevel & level) {
      return Consistency(level, guess.GetAngles(), shares, centerRow, !needsRows);
    };
    const auto & coarsest = search.levels.back().size;
    const bool isSparse = coarsest[2] < 2 * coarsest[0] && coarsest[1] >= EnoughRows / 2;
    if (!guess.IsCone() && (moves || isSparse))
      if (auto fit = search.Run(prepare, start, { true, findsRoll, findsRoll }, moves ? OfMovingViews : OfSparseViews))
        return fit;
    if (!guess.IsCone() && moves && findsRoll && start[1] != 0)
      if (const auto other =
            search.Run(prepare, { start[0], -start[1], start[2] }, { true, true, true }, OfMovingViews))
        throw Undecided(
          fmt::format("The views fit a tilt of {:.1f} degrees. Change the sign of the tilt, or reverse the angles.",
                      Degrees(other->pose[1])));
    // In any beam, the mean is its own mirror image.
    return ByMirror(
      [&](const ViewLevel & level) {
        return Compare(means.at(level.size[0]).Combine({ { 1 }, { 1 } }));
      },
      OfStillImage);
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
    const auto prepare = [&](const ViewLevel & level) {
      const ViewLevel pair = level.Combine(seam.GetWeights(level.size[0]));
      // Each of the two is a sum of five views.
      std::vector<double> five = shares;
      std::transform(five.begin(), five.end(), five.begin(), [](double share) { return 5 * share; });
      const ViewLevel stripes = level.Combine({ five });
      stripes.Subtract(stripes.RemoveStripes(static_cast<std::size_t>(std::ceil(4 / level.scale[0]))));
      pair.Subtract(stripes);
      return Compare(pair);
    };
    auto fit = ByMirror(prepare, moves ? OfMovingSeam : OfStillImage);
    if (const ViewLevel & finest = search.levels.front(); fit)
      fit->uncertainty[0] = std::hypot(fit->uncertainty[0], 0.05 * std::pow(getMotion(finest), 2) * finest.scale[0]);
    return fit;
  }

  /** Where nothing moves, a blemish is as good a mirror image as a round sample. That can only confirm a centre. */
  std::optional<PoseFit> ByMirror(const std::function<Consistency(const ViewLevel &)> & prepare,
                                  const Demand & demand) const
  {
    auto fit = search.Run(prepare, { start[0], 0, start[2] }, { true, false, findsRoll }, demand);
    return fit && (moves || (mayConfirm && std::abs(fit->pose[0] - start[0]) < 0.5)) ? fit : std::nullopt;
  }

  PoseSearch search;
  AxisPose start;
  double centerRow;
  bool findsRoll;
  bool needsRows;
  bool mayConfirm;
  bool moves = false;
};

} // namespace

std::size_t GeometryEstimator::EstimateMemory(const DeviceInfo & device, const itk::Size<3> & stack)
{
  // All levels, the two passes that smooth the finest, and the scores of the poses.
  const std::size_t finest = CountLevelBytes(stack, ChooseFactor(device, stack, true));
  return finest * (stack[1] < EnoughRows ? 9 : 7) / 2 + (std::size_t{ 4 } << 20U);
}

Alignment GeometryEstimator::Run(ProjectionImage * views, const Geometry & guess) const
{
  views->UpdateOutputInformation();
  const auto whole = views->GetLargestPossibleRegion();
  guess.Verify(whole.GetSize(2));
  if (guess.GetVectors())
    throw Undecided("Vectors have no axis to find.");
  const auto [center, centerRow] = guess.GetCenterOn(whole);
  const bool isTomography = std::abs(guess.GetTilt()) < Radians(0.1);
  const bool findsRoll = findsTiltAndRoll && whole.GetSize(1) >= EnoughRows;
  const bool needsRows = findsRoll || !isTomography || guess.GetRoll() != 0;
  const auto report = [&](double from, double to) {
    return [=](double fraction) {
      if (progress)
        progress(from + (to - from) * fraction);
    };
  };
  const double range = (guess.GetCenter() ? 0.2 : 0.3) * static_cast<double>(whole.GetSize(0));
  Attempt attempt{ { LoadLevels(device ? device : Device::GetDefault(), views, needsRows, report(0, 0.6)), range,
                     report(0.6, 1) },
                   { center, guess.GetTilt(), guess.GetRoll() },
                   centerRow,
                   findsRoll,
                   needsRows,
                   !findsTiltAndRoll };

  constexpr double bridgedGap = Radians(20);
  const std::vector<double> & angles = guess.GetAngles();
  const std::set<std::size_t> blank = findBlankViews ? findBlankViews() : std::set<std::size_t>();
  const std::vector<double> shares = ComputeViewShares(angles, blank, bridgedGap);
  const bool isFullTurn = IsFullTurn(angles, blank, bridgedGap);
  if (!isFullTurn && (!isTomography || guess.IsCone()))
    throw Undecided(
      "The axis of a tilted scan or a cone beam can only be found from a full turn without a missing wedge.");
  attempt.moves = attempt.search.levels.back().HasMovingDetail(angles, shares);
  const auto fit = isFullTurn ? attempt.OverFullTurn(guess, shares) : attempt.AtSeam(Seam(angles, blank), shares);
  if (!fit)
    throw Undecided("The views cannot decide where the axis is: at no centre do they agree better than noise would. Is "
                    "the sample in view, and are the angles right?");
  const Alignment alignment = ToAlignment(*fit, attempt.start);
  if (findsTiltAndRoll && !isTomography && !(alignment.tilt.uncertainty.value_or(HUGE_VAL) < Radians(1)))
    throw Undecided(
      "The views cannot decide the tilt. That needs a parallel beam, a good guess, 24 rows, and detail off the axis.");
  return alignment;
}

} // namespace lamino
