#pragma once

#include "laminoGeometryEstimator.h"
#include "laminoMassDrifts.h"
#include "laminoProjectionMatcher.h"

namespace lamino
{

/** Finds the views' shifts from coarse to fine.
 *
 * Matching finds slow drifts only where the sample has small features, and invents some for large smooth bodies. So
 * those that it finds are checked. Where few views measure the same and they fail, they are held at what the sample's
 * mass shows, or else as given. */
class MotionSearch
{
public:
  /** `levels` start with the finest, and have no stripes. `tick` is called now and then, and may throw to stop. */
  MotionSearch(std::vector<ViewLevel> levels,
               const Trajectory & trajectory,
               std::set<std::size_t> blankViews,
               std::function<void()> tick);

  /** Goes on from the shifts so far, up to levels of `widest` columns. They add to those of `trajectory`. What a shift
   * of the whole sample explains is left out, and so is their common part along the rows, which it returns. */
  double Refine(const Trajectory & trajectory, std::size_t widest);

  const std::vector<Shift> & GetShifts() const { return m_Shifts; }

  /** Finally, clears the shifts along an axis if they are no more than noise or the views cannot show them, and gives
   * their uncertainty, the centre's, and the doubts. Throws Undecided if the views match no model. */
  void Judge(const Trajectory & trajectory, Alignment & found);

private:
  using Role = ProjectionMatcher::Role;

  /** Refine() without the checks. */
  double MatchLevels(const Trajectory & trajectory, std::size_t widest);
  /** Sets the slow drifts to hold, along the axes where matching has not decided them. */
  void FollowMass(const Trajectory & trajectory);
  ProjectionMatcher Begin(const ViewLevel & level, const Trajectory & trajectory, double blur) const;
  void Match(const ViewLevel & level, const Trajectory & trajectory, double blur);
  /** For each axis, whether views that are pushed aside find their way back to a model of the other views. */
  std::array<bool, 2> CrossValidate(const ViewLevel & level, const Trajectory & trajectory) const;
  /** The gap between the shifts that the left and the right side find, from starts that differ by a drift.
   */
  std::vector<Shift> CompareSides(const ViewLevel & level, const Trajectory & trajectory) const;
  /** Gives the common part along the rows, and leaves that in. */
  double RemoveTranslation(const Trajectory & trajectory);

  std::vector<ViewLevel> m_Levels;
  std::set<std::size_t> m_BlankViews;
  std::function<void()> m_Tick;
  std::vector<Role> m_Roles;
  /** As in the matcher's setting. */
  int m_Side = 0;
  SlowDrifts m_Slow;
  /** As in tomography, where only a sparse model tells a slow drift from a volume with halos. */
  bool m_MeasuresLittleTwice;
  bool m_HoldsDrifts = false;
  std::array<Drift, 2> m_Drifts;
  std::array<bool, 2> m_IsDriftMatched{};
  /** How much the gap between the sides jumps from view to view. */
  Shift m_SideNoise{};
  std::vector<Shift> m_Shifts;
  /** As the last matching gave them. */
  std::vector<Shift> m_Deviations;
  /** Those of a flat sample. */
  std::optional<std::array<double, 2>> m_Heights;
  /** How many of the coarsest levels have been matched. */
  std::size_t m_Matched = 0;
};

} // namespace lamino
