#pragma once

#include "laminoPoseFit.h"

namespace lamino
{

/** The least significance that a fit must have, in all and in one row. Noise alone stayed below these in trials. */
struct Demand
{
  double significance;
  double inOneRow;
  /** With less than this in one row, two levels must agree. */
  double beyondDoubt = 4;
};

constexpr Demand OfMovingViews{ 6, 0 };
constexpr Demand OfMovingSeam{ 6, 2.5 };
/** Few views share little with their neighbours, but still agree under the right pose. */
constexpr Demand OfSparseViews{ 10, 1.3 };
/** The points of a narrow overlap share their noise, and only the finest level may have room for any. */
constexpr Demand OfOverlap{ 12, 1, 1 };
/** No chance pattern of stripes is so good a mirror image. */
constexpr Demand OfStillImage{ 6, 5.5 };

struct PoseSearch
{
  /** Goes from coarse to fine, and gives the most certain fit. Empty if none stands out from noise. */
  std::optional<PoseFit> Run(const std::function<Consistency(const ViewLevel &)> & prepare,
                             const AxisPose & start,
                             const std::array<bool, 3> & isFree,
                             const Demand & demand) const;

  /** The finest first. */
  std::vector<ViewLevel> levels;
  /** Columns to either side of the guess. */
  double range;
  std::function<void(double)> progress;
};

} // namespace lamino
