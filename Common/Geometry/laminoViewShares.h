#pragma once

#include "laminoArithmetic.h"

#include <array>
#include <set>
#include <vector>

namespace lamino
{

/** Where no other view can fill a gap, its neighbours are better than nothing up to this width. */
constexpr double WidestBridge = Radians(20);

/** How views, by their angles in radians, cover a turn or a half turn. Order, repeats and whole turns do not matter,
 * and skipped views count as not taken. */
struct AngularCoverage
{
  /** A small gap, or one of up to `bridged`, goes to the views at its edges. Any other is a missing wedge. */
  AngularCoverage(const std::vector<double> & angles,
                  const std::set<std::size_t> & skipped,
                  double period,
                  double bridged = 0);

  /** The angle of all wedges together. */
  double GetMissing() const;

  /** Each view's share of the period. They add up to 1, less the wedges. */
  std::vector<double> shares;
  /** Where each starts and ends. */
  std::vector<std::array<double, 2>> wedges;
  /** The step in which most of the range is covered. */
  double usualStep = 0;
  /** The widest gap that is small: four usual steps, or sixteen within 10 degrees. */
  double smallGap = 0;
  double widestBridgedGap = 0;
};

/** Each view's share of the turn, or of the half turn when the turn has a missing wedge. */
std::vector<double> ComputeViewShares(const std::vector<double> & angles,
                                      const std::set<std::size_t> & skipped = {},
                                      double bridged = 0);

/** Whether those are shares of the whole turn. */
bool IsFullTurn(const std::vector<double> & angles, const std::set<std::size_t> & skipped = {}, double bridged = 0);

/** How many turns the stage makes from the first view to the last. It is 0 unless the angles keep one direction. */
double CountTurns(const std::vector<double> & angles);

/** The part of the circle that a scan of less than a full turn covers. It starts after the widest gap. */
struct Arc
{
  Arc(const std::vector<double> & angles, const std::set<std::size_t> & skipped);

  /** For each view, its angle from the start and the angle that it stands for. Both are 0 for a skipped one. */
  std::vector<double> positions;
  std::vector<double> widths;
  /** The first and last view lie half a step within it. */
  double span = 0;
};

} // namespace lamino
