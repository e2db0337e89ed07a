#pragma once

#include "laminoGeometryEstimator.h"
#include "laminoViewLevel.h"

namespace lamino
{

/** Finds the centre, and perhaps the tilt and the roll, of views that stand still. */
struct AxisSearch
{
  /** Fewer rows than this cannot show the tilt or the roll. */
  static constexpr std::size_t EnoughRows = 24;

  /** Whether the levels must keep several rows. */
  bool NeedsRows(const Trajectory & guess) const;

  /** It changes the pixels of `finest`, and does not use the guess's shifts. Throws Undecided. */
  Alignment Run(const ViewLevel & finest, const Trajectory & guess) const;

  bool findsTiltAndRoll;
  /** Otherwise the guess's centre is just the middle. */
  bool hasCenter;
  bool expectsOffsetAxis;
  std::set<std::size_t> blankViews;
  std::function<void(double)> progress;
  /** The alignment's jitter and drift. */
  bool measuresDisagreement = true;
};

} // namespace lamino
