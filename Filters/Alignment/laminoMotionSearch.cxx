#include "laminoMotionSearch.h"

#include "laminoPlaneSearch.h"
#include "laminoSeenSpace.h"
#include "laminoStatistics.h"

#include <fmt/format.h>
#include <vnl/algo/vnl_svd.h>

namespace lamino
{

namespace
{

/** In pixels of a level. The first matching has twice that, which doubles its reach. */
constexpr double Blur = 0.8;

Trajectory AddShifts(Trajectory trajectory, const std::vector<Shift> & shifts)
{
  trajectory.orbit.reset();
  for (std::size_t view = 0; view < shifts.size(); ++view)
    trajectory.matrices[view] = Rebase(trajectory.matrices[view], {}, { -shifts[view][0], -shifts[view][1] });
  return trajectory;
}
} // namespace

MotionSearch::MotionSearch(std::vector<ViewLevel> levels, const std::set<std::size_t> & blankViews, bool sharpens)
  : m_Levels(std::move(levels))
  , m_Roles(m_Levels[0].size[2], Role::Modelled)
  , m_Sharpens(sharpens)
  , m_Shifts(m_Roles.size())
{
  for (const std::size_t view : blankViews)
    m_Roles[view] = Role::LeftOut;
}

ProjectionMatcher MotionSearch::Begin(const ViewLevel & level,
                                      const Trajectory & trajectory,
                                      const std::vector<Role> & roles,
                                      std::vector<Shift> start,
                                      double blur) const
{
  ProjectionMatcher matcher(level, { trajectory, roles, m_Heights.value_or(SeenSpace(trajectory).heights) },
                            std::move(start), blur);
  // A model that has only just begun would lead the shifts astray.
  for (int iteration = 0; iteration < 2; ++iteration)
    matcher.Iterate(false);
  return matcher;
}

void MotionSearch::Match(const ViewLevel & level,
                         const Trajectory & trajectory,
                         double blur,
                         const std::function<void()> & tick)
{
  ProjectionMatcher matcher = Begin(level, trajectory, m_Roles, m_Shifts, blur);
  const double settled = &level == m_Levels.data() && blur == Blur && !m_Sharpens ? 0.003 : 0.015;
  for (int iteration = 0; iteration < 30 && (matcher.Iterate(true) > settled || iteration < 2); ++iteration)
    tick();
  for (int iteration = 0; iteration < 12 && m_Sharpens && (matcher.Sharpen() > 0.002 || iteration < 4); ++iteration)
  {
    matcher.Iterate(false);
    tick();
  }
  m_Earlier = std::exchange(m_Shifts, matcher.GetShifts());
  m_Deviations = matcher.GetDeviations();
}

std::array<bool, 2> MotionSearch::CrossValidate(const ViewLevel & level,
                                                const Trajectory & trajectory,
                                                const std::function<void()> & tick) const
{
  constexpr double push = 0.5;
  auto roles = m_Roles;
  auto start = m_Shifts;
  for (std::size_t view = 3; view < roles.size(); view += 7)
    if (roles[view] == Role::Modelled)
    {
      roles[view] = Role::HeldOut;
      start[view] = { start[view][0] + push * level.scale[0],
                      start[view][1] + (view % 2 == 0 ? push : -push) * level.scale[1] };
    }
  ProjectionMatcher matcher = Begin(level, trajectory, roles, start, Blur);
  for (int iteration = 0; iteration < 3; ++iteration, tick())
    matcher.Iterate(true);

  std::array<bool, 2> returns{};
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    std::vector<double> misses;
    for (std::size_t view = 0; view < roles.size(); ++view)
      if (roles[view] == Role::HeldOut)
        misses.push_back(std::abs(matcher.GetShifts()[view][axis] - m_Shifts[view][axis]) / level.scale[axis]);
    returns[axis] = misses.size() >= 3 && FindQuantile(misses, 0.7) < 0.3 * push;
  }
  return returns;
}

void MotionSearch::Judge(const Trajectory & trajectory, Alignment & found, const std::function<void()> & tick)
{
  // A model also fits noise, and then seems sure of each view. The finest level is the slowest to ask, so it comes
  // last.
  std::array<bool, 2> isShown{};
  for (std::size_t index = 1; index <= m_Levels.size() && !(isShown[0] && isShown[1]); ++index)
  {
    const auto returns = CrossValidate(m_Levels[index % m_Levels.size()], trajectory, tick);
    isShown = { isShown[0] || returns[0], isShown[1] || returns[1] };
  }

  std::set<std::size_t> strays;
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    vnl_vector<double> shifts(m_Shifts.size());
    vnl_vector<double> changes(m_Shifts.size());
    std::vector<double> deviations;
    for (std::size_t view = 0; view < m_Shifts.size(); ++view)
    {
      shifts[view] = m_Shifts[view][axis];
      changes[view] = m_Shifts[view][axis] - m_Earlier[view][axis];
      deviations.push_back(m_Deviations[view][axis]);
    }
    // What the last level changed shows the errors that all parts of a view share.
    const double usual = FindQuantile(deviations, 0.7);
    const double uncertainty = std::hypot(usual, (changes - changes.mean()).rms() / 3);
    isShown[axis] = isShown[axis] && uncertainty < 0.3 * m_Levels[0].scale[axis];
    found.shiftUncertainty[axis] = isShown[axis] ? std::optional(uncertainty) : std::nullopt;
    for (std::size_t view = 0; view < m_Shifts.size(); ++view)
    {
      if (!isShown[axis] || shifts.rms() < 2.5 * uncertainty)
        m_Shifts[view][axis] = 0;
      else if (deviations[view] > std::max(6 * usual, 0.1 * m_Levels[0].scale[axis]))
        strays.insert(view);
    }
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

double MotionSearch::RemoveTranslation(const Trajectory & trajectory, std::vector<Shift> & ofViews) const
{
  vnl_matrix<double> moves(2 * ofViews.size(), 4, 0);
  vnl_vector<double> shifts(2 * ofViews.size(), 0);
  for (std::size_t view = 0; view < ofViews.size(); ++view)
  {
    const auto origin = ProjectVoxel(trajectory.matrices[view], {});
    const ViewMatrix matrix = Rebase(trajectory.matrices[view], {}, { origin[0], origin[1] });
    for (std::size_t axis = 0; axis < 2 && m_Roles[view] != Role::LeftOut; ++axis)
    {
      moves.set_row(2 * view + axis,
                    std::array{ matrix[axis][0], matrix[axis][1], matrix[axis][2], axis == 0 ? 1.0 : 0.0 }.data());
      shifts[2 * view + axis] = ofViews[view][axis];
    }
  }
  auto fit = vnl_svd<double>(moves, -1e-9).solve(shifts);
  const double common = std::exchange(fit[3], 0);
  shifts -= moves * fit;
  for (std::size_t view = 0; view < ofViews.size(); ++view)
    ofViews[view] = { m_Roles[view] != Role::LeftOut ? shifts[2 * view] : common, shifts[2 * view + 1] };
  return common;
}

double MotionSearch::Refine(const Trajectory & trajectory,
                            std::size_t widest,
                            const std::function<void(double)> & progress)
{
  double common = 0;
  // The last level is matched again, since the geometry may have changed.
  for (std::size_t index = m_Matched - std::min<std::size_t>(m_Matched, 1); index < m_Levels.size();
       m_Matched = ++index)
  {
    const ViewLevel & level = m_Levels.rbegin()[static_cast<long>(index)];
    if (index > 0 && level.size[0] > widest)
      break;
    const auto tick = [&] { progress(static_cast<double>(index) / static_cast<double>(m_Levels.size())); };
    if (m_Matched == 0)
      Match(level, trajectory, 2 * Blur, tick);
    else if (!m_Heights && level.size[0] >= 96)
      if (const auto plane = FindSamplePlane({ level }, AddShifts(trajectory, m_Shifts), 0))
      {
        // A thin model is faster, and lets each view be checked against more of the others.
        const SeenSpace seen(level.Convert(trajectory));
        const double reach = 0.65 * plane->thickness + 4 * seen.pixel[1] +
                             seen.radius * std::hypot(plane->rotateX.value, plane->rotateY.value);
        m_Heights = { plane->height - reach, plane->height + reach };
      }
    Match(level, trajectory, Blur, tick);
    RemoveTranslation(trajectory, m_Earlier);
    common = RemoveTranslation(trajectory, m_Shifts);
  }
  for (Shift & shift : m_Shifts)
    shift[0] -= common;
  return common;
}

} // namespace lamino
