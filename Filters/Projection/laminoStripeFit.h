// Finds the offsets of one detector row from its curvature, p[u - 1] - 2 p[u] + p[u + 1]. Unlike a median along the
// row, that also sees a stripe on a slope.
#pragma once

#include "laminoMirrorAxis.h"

namespace lamino
{

using Row = std::vector<double>;

/** Zero at the ends. */
Row GetCurvature(const Row & row);

/** Whether the curvature around an inner column is that of one pixel that is off: 1, -2, 1. */
bool IsLoneSpike(const Row & curvature, std::size_t column);

/** The window shrinks at the ends. */
Row FilterByMedian(const Row & row, std::size_t radius);

struct RowEvidence
{
  explicit RowEvidence(std::size_t width)
    : curvature(width)
    , spread(width)
    , guess(width)
  {}

  /** Takes out stripes that are known already. */
  void Subtract(const Row & offsets);

  /** What stays the same over the scan, and the standard deviation of what does not. */
  Row curvature;
  Row spread;
  /** Offsets to start from. */
  Row guess;
};

/** The offsets that explain the curvature with the fewest faulty pixels, on top of a small error in all of them. What
 * is wider than a pixel and has a mirror image belongs to the sample. */
Row FitStripes(RowEvidence evidence, const MirrorAxis::InRow & axis);

} // namespace lamino
