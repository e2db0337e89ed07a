#pragma once

#include "laminoGeometryEstimator.h"
#include "laminoProjectionMatcher.h"

namespace lamino
{

/** Finds the views' shifts from coarse to fine. */
class MotionSearch
{
public:
  /** `levels` start with the finest, and have no stripes. `sharpens` is for scans that measure little twice. */
  MotionSearch(std::vector<ViewLevel> levels, const std::set<std::size_t> & blankViews, bool sharpens);

  /** Goes on from the shifts so far, up to levels of `widest` columns. They add to those of `trajectory`. What a shift
   * of the whole sample explains is left out, and so is their common part along the rows, which it returns. */
  double Refine(const Trajectory & trajectory, std::size_t widest, const std::function<void(double)> & progress);

  const std::vector<Shift> & GetShifts() const { return m_Shifts; }

  /** After the finest level, clears the shifts along an axis if they are no more than noise or the views cannot show
   * them, and gives the uncertainty and the doubts. Throws Undecided if the views match no model. */
  void Judge(const Trajectory & trajectory, Alignment & found, const std::function<void()> & tick);

private:
  using Role = ProjectionMatcher::Role;

  ProjectionMatcher Begin(const ViewLevel & level,
                          const Trajectory & trajectory,
                          const std::vector<Role> & roles,
                          std::vector<Shift> start,
                          double blur) const;
  void Match(const ViewLevel & level, const Trajectory & trajectory, double blur, const std::function<void()> & tick);
  /** For each axis, whether views that are pushed aside find their way back to a model of the other views. */
  std::array<bool, 2> CrossValidate(const ViewLevel & level,
                                    const Trajectory & trajectory,
                                    const std::function<void()> & tick) const;
  /** Gives the common part along the rows, and leaves that in. */
  double RemoveTranslation(const Trajectory & trajectory, std::vector<Shift> & ofViews) const;

  std::vector<ViewLevel> m_Levels;
  std::vector<Role> m_Roles;
  bool m_Sharpens;
  std::vector<Shift> m_Shifts;
  /** Those before the last matching, and the deviations that it gave. */
  std::vector<Shift> m_Earlier;
  std::vector<Shift> m_Deviations;
  /** Those of a flat sample. */
  std::optional<std::array<double, 2>> m_Heights;
  /** How many of the coarsest levels have been matched. */
  std::size_t m_Matched = 0;
};

} // namespace lamino
