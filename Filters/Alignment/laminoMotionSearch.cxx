#include "laminoMotionSearch.h"

#include "laminoPlaneSearch.h"
#include "laminoSampleExtent.h"
#include "laminoSeenSpace.h"
#include "laminoShifts.h"
#include "laminoStatistics.h"

#include <fmt/format.h>
#include <vnl/algo/vnl_svd.h>

namespace lamino
{

namespace
{

/** In pixels of a level. The first matching has twice that, which doubles its reach. */
constexpr double Blur = 0.8;
/** Likewise, how far the start of each side is from what all of the detector found. */
constexpr double Push = 0.25;

bool ShowsDv(const ViewLevel & level)
{
  return level.size[1] >= ProjectionMatcher::EnoughRows;
}

Trajectory AddShifts(Trajectory trajectory, const std::vector<Shift> & shifts)
{
  trajectory.orbit.reset();
  for (std::size_t view = 0; view < shifts.size(); ++view)
    trajectory.matrices[view] = Rebase(trajectory.matrices[view], {}, { -shifts[view][0], -shifts[view][1] });
  return trajectory;
}

} // namespace

MotionSearch::MotionSearch(std::vector<ViewLevel> levels,
                           const Trajectory & trajectory,
                           std::set<std::size_t> blankViews,
                           std::function<void()> tick)
  : m_Levels(std::move(levels))
  , m_BlankViews(std::move(blankViews))
  , m_Tick(std::move(tick))
  , m_Roles(m_Levels[0].size[2], Role::Modelled)
  , m_Slow(trajectory, m_BlankViews)
  , m_MeasuresLittleTwice(!Field(trajectory).isTilted || (trajectory.orbit && !m_Slow.IsFullTurn()))

  , m_Shifts(m_Roles.size())
{
  for (const std::size_t view : m_BlankViews)
    m_Roles[view] = Role::LeftOut;
}

void MotionSearch::FollowMass(const Trajectory & trajectory)
{
  const auto drifts = MeasureMassDrifts(m_Levels[0], trajectory, m_Shifts, m_BlankViews, m_Slow);
  for (std::size_t axis = 0; axis < 2; ++axis)
    if (const auto & drift = drifts[axis]; drift && !m_IsDriftMatched[axis])
      m_Drifts[axis] = drift->shifts.rms() > 1.5 * drift->uncertainty
                         ? *drift
                         : Drift{ drift->shifts * 0, std::max(drift->shifts.rms(), drift->uncertainty) };
}

ProjectionMatcher MotionSearch::Begin(const ViewLevel & level, const Trajectory & trajectory, double blur) const
{
  ProjectionMatcher::Setting setting{ trajectory, m_Roles, m_Heights.value_or(SeenSpace(trajectory).heights), m_Side };
  if (m_HoldsDrifts)
    setting.restrain = [this](std::vector<Shift> & shifts) {
      for (std::size_t axis = 0; axis < 2; ++axis)
        AddAlong(axis, m_Drifts[axis].shifts - m_Slow.Extract(axis, GetAlong(axis, shifts)), shifts);
    };
  ProjectionMatcher matcher(level, setting, m_Shifts, blur);
  // A model that has only just begun would lead the shifts astray.
  for (int iteration = 0; iteration < 2; ++iteration)
    matcher.Iterate(false);
  return matcher;
}

void MotionSearch::Match(const ViewLevel & level, const Trajectory & trajectory, double blur)
{
  ProjectionMatcher matcher = Begin(level, trajectory, blur);
  const bool sharpens = m_MeasuresLittleTwice && !m_HoldsDrifts;
  const double settled = &level == m_Levels.data() && blur == Blur && !sharpens ? 0.003 : 0.015;
  for (int iteration = 0; iteration < 30 && (matcher.Iterate(true) > settled || iteration < 2); ++iteration)
    m_Tick();
  for (int iteration = 0; iteration < 12 && sharpens && (matcher.Sharpen() > 0.002 || iteration < 4); ++iteration)
  {
    matcher.Iterate(false);
    m_Tick();
  }
  m_Shifts = matcher.GetShifts();
  m_Deviations = matcher.GetDeviations();
}

std::array<bool, 2> MotionSearch::CrossValidate(const ViewLevel & level, const Trajectory & trajectory) const
{
  constexpr double push = 0.5;
  MotionSearch trial = *this;
  // Holding the slow drifts would move the other views against the push.
  trial.m_HoldsDrifts = false;
  for (std::size_t view = 3; view < m_Roles.size(); view += 7)
    if (m_Roles[view] == Role::Modelled)
    {
      trial.m_Roles[view] = Role::HeldOut;
      trial.m_Shifts[view][0] += push * level.scale[0];
      trial.m_Shifts[view][1] += (view % 2 == 0 ? push : -push) * level.scale[1];
    }
  ProjectionMatcher matcher = trial.Begin(level, trajectory, Blur);
  for (int iteration = 0; iteration < 3; ++iteration, m_Tick())
    matcher.Iterate(true);

  std::array<bool, 2> returns{};
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    std::vector<double> misses;
    for (std::size_t view = 0; view < m_Roles.size(); ++view)
      if (trial.m_Roles[view] == Role::HeldOut)
        misses.push_back(std::abs(matcher.GetShifts()[view][axis] - m_Shifts[view][axis]) / level.scale[axis]);
    returns[axis] = misses.size() >= 3 && FindQuantile(misses, 0.7) < 0.3 * push;
  }
  return returns;
}

std::vector<Shift> MotionSearch::CompareSides(const ViewLevel & level, const Trajectory & trajectory) const
{
  std::array<MotionSearch, 2> sides{ *this, *this };
  for (const int side : { -1, 1 })
  {
    MotionSearch & trial = sides[side > 0 ? 1 : 0];
    trial.m_Side = side;
    for (std::size_t axis = 0; axis < (ShowsDv(level) ? 2U : 1U); ++axis)
      AddAlong(axis, m_Slow.MakeProbe(axis) * (Push * side * level.scale[axis]), trial.m_Shifts);
    trial.Match(level, trajectory, Blur);
    trial.RemoveTranslation(trajectory);
  }
  return SumShifts(sides[0].m_Shifts, sides[1].m_Shifts, -1);
}

double MotionSearch::Refine(const Trajectory & trajectory, std::size_t widest)
{
  if (!m_MeasuresLittleTwice && widest < m_Levels[0].size[0])
    return MatchLevels(trajectory, widest);

  MotionSearch free = *this;
  free.m_Matched = m_HoldsDrifts ? 0 : m_Matched;
  free.m_HoldsDrifts = false;
  const double common = free.MatchLevels(trajectory, widest);
  // The finest level is slow, and shows little more.
  const bool hasCoarser = m_Levels.size() > 1 && ShowsDv(m_Levels[1]) == ShowsDv(m_Levels[0]);
  const ViewLevel & level = m_Levels[std::max<std::size_t>(m_Levels.size() - free.m_Matched, hasCoarser ? 1 : 0)];
  const auto apart = free.CompareSides(level, trajectory);
  const Shift gaps{ GetAlong(0, apart).rms() / 2, GetAlong(1, apart).rms() / 2 };
  std::array<bool, 2> sidesAgree{};
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    // Both sides of a large body's outline take a change of its width for the same dv, so that needs du to pass too.
    sidesAgree[axis] = std::max(gaps[0] / level.scale[0], gaps[axis] / level.scale[axis]) < 0.52 * Push;
    const auto drift = m_Slow.Extract(axis, GetAlong(axis, free.m_Shifts) + (axis == 0 ? common : 0));
    // Small errors of the two sides are independent, and largely cancel. Sides that part may both be far off.
    const double further = gaps[axis] < Push * level.scale[axis] ? 0 : drift.rms();
    free.m_Drifts[axis] = { drift, sidesAgree[axis] ? gaps[axis] / 3 : std::hypot(gaps[axis], further) };
  }
  if (!m_MeasuresLittleTwice)
  {
    *this = free;
    return common;
  }

  const auto ofMass = MeasureMassDrifts(m_Levels[0], trajectory, free.m_Shifts, m_BlankViews, m_Slow);
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    const Drift & matched = free.m_Drifts[axis];
    const auto & mass = ofMass[axis];
    // Faint stripes move all centres of mass alike, so that part says nothing against the matching.
    const auto miss = mass ? matched.shifts - mass->shifts : matched.shifts;
    m_IsDriftMatched[axis] = sidesAgree[axis] && (!mass || (miss - miss.mean()).rms() <
                                                             3 * std::hypot(mass->uncertainty, matched.uncertainty));
    m_Drifts[axis] =
      m_IsDriftMatched[axis] ? matched : Drift{ matched.shifts * 0, std::hypot(gaps[axis], matched.shifts.rms()) };
  }
  if (m_IsDriftMatched[0] && m_IsDriftMatched[1])
  {
    *this = free;
    return common;
  }

  m_SideNoise = { MeasureNoise(GetAlong(0, apart)), MeasureNoise(GetAlong(1, apart)) };
  m_Matched = 0;
  m_HoldsDrifts = true;
  return MatchLevels(trajectory, widest);
}

void MotionSearch::Judge(const Trajectory & trajectory, Alignment & found)
{
  // A model also fits noise, and then seems sure of each view. The finest level is the slowest to ask, so it comes
  // last.
  std::array<bool, 2> isShown{};
  for (std::size_t index = 1; index <= m_Levels.size() && !(isShown[0] && isShown[1]); ++index)
  {
    const auto returns = CrossValidate(m_Levels[index % m_Levels.size()], trajectory);
    isShown = { isShown[0] || returns[0], isShown[1] || returns[1] };
  }

  std::set<std::size_t> strays;
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    const double pixel = m_Levels[0].scale[axis];
    const auto deviations = ToList(GetAlong(axis, m_Deviations));
    const double usual = FindQuantile(deviations, 0.7);
    // With held drifts, the model takes up much of each view's noise, and adds a smooth misfit that does no harm.
    const double own = m_HoldsDrifts ? std::min(4 * usual, m_SideNoise[axis]) : 1.3 * usual;
    const double slow = m_Drifts[axis].uncertainty;
    isShown[axis] = isShown[axis] && own < 0.4 * pixel;
    found.shiftUncertainty[axis] = isShown[axis] ? std::optional(std::hypot(own, slow)) : std::nullopt;
    if (axis == 0)
      found.center.uncertainty = std::hypot(own, m_Slow.IsFullTurn() ? 0 : slow);
    if (isShown[axis] && slow > 0.3 * pixel)
      found.doubts.push_back(fmt::format(
        fmt::runtime(m_Drifts[axis].shifts.is_zero() ? "The views cannot show a slow drift {}, which stays as given. {}"
                                                     : "The views show a slow drift {} only roughly. {}"),
        axis == 0 ? "along the rows" : "down the columns",
        "That needs many small features, or a sample that stays in view."));

    const auto shifts = GetAlong(axis, m_Shifts);
    const double limit = std::max(6 * usual, 0.1 * pixel);
    const auto drift = m_Slow.Extract(axis, shifts);
    if (!isShown[axis] || ((shifts - drift).rms() < 2.5 * own && drift.rms() < 2.5 * std::hypot(own, slow)))
      AddAlong(axis, -shifts, m_Shifts);
    else
      for (std::size_t view = 0; view < deviations.size(); ++view)
        if (deviations[view] > limit)
          strays.insert(view);
  }

  if (!isShown[0])
    throw Undecided("The views cannot decide their shifts: they do not fit one sample. That needs detail in view, "
                    "angles in small steps, and shifts of up to a tenth of the detector's width.");
  if (!isShown[1] && trajectory.stack.GetSize(1) > 1)
    found.doubts.emplace_back("The views cannot show shifts down the columns, which stay as given.");
  if (!strays.empty())
    found.doubts.push_back(
      fmt::format("{} views, from view {} to view {}, fit the others poorly, so their shifts may be wrong.",
                  strays.size(), *strays.begin(), *strays.rbegin()));
}

double MotionSearch::RemoveTranslation(const Trajectory & trajectory)
{
  vnl_matrix<double> moves(2 * m_Shifts.size(), 4, 0);
  vnl_vector<double> shifts(2 * m_Shifts.size(), 0);
  for (std::size_t view = 0; view < m_Shifts.size(); ++view)
  {
    const ViewMatrix matrix = CenterOnOrigin(trajectory.matrices[view]);
    for (std::size_t axis = 0; axis < 2 && m_Roles[view] != Role::LeftOut; ++axis)
    {
      moves.set_row(2 * view + axis,
                    std::array{ matrix[axis][0], matrix[axis][1], matrix[axis][2], axis == 0 ? 1.0 : 0.0 }.data());
      shifts[2 * view + axis] = m_Shifts[view][axis];
    }
  }
  auto fit = vnl_svd<double>(moves, -1e-9).solve(shifts);
  const double common = std::exchange(fit[3], 0);
  shifts -= moves * fit;
  for (std::size_t view = 0; view < m_Shifts.size(); ++view)
    m_Shifts[view] = { m_Roles[view] != Role::LeftOut ? shifts[2 * view] : common, shifts[2 * view + 1] };
  return common;
}

double MotionSearch::MatchLevels(const Trajectory & trajectory, std::size_t widest)
{
  double common = 0;
  // The last level is matched again, since the geometry may have changed.
  for (std::size_t index = m_Matched - std::min<std::size_t>(m_Matched, 1); index < m_Levels.size();
       m_Matched = ++index)
  {
    const ViewLevel & level = m_Levels[m_Levels.size() - 1 - index];
    if (index > 0 && level.size[0] > widest)
      break;
    if (m_HoldsDrifts)
      FollowMass(trajectory);
    if (m_Matched == 0)
      Match(level, trajectory, 2 * Blur);
    else if (!m_Heights && level.size[0] >= 96)
      if (const auto plane = FindSamplePlane({ level }, AddShifts(trajectory, m_Shifts), 0))
      {
        // A thin model is faster, and lets each view be checked against more of the others.
        const SeenSpace seen(level.Convert(trajectory));
        const double reach = 0.65 * plane->thickness + 4 * seen.pixel[1] +
                             seen.radius * std::hypot(plane->rotateX.value, plane->rotateY.value);
        m_Heights = { plane->height - reach, plane->height + reach };
      }
    Match(level, trajectory, Blur);

    common = RemoveTranslation(trajectory);
  }
  for (Shift & shift : m_Shifts)
    shift[0] -= common;
  return common;
}

} // namespace lamino
