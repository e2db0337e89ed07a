#pragma once

#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** What ring removal changed, in pixels of the detector. */
struct RingReport
{
  std::size_t detectorPixels = 0;
  /** Those whose line integrals changed by over 0.005, and the largest such change. */
  std::size_t shiftedPixels = 0;
  double largestShift = 0;
  std::size_t interpolatedPixels = 0;
};

struct BadPixelReport
{
  std::size_t processedPixels = 0;
  std::size_t replacedPixels = 0;
  /** The views in which every processed pixel was bad, or which are black among bright ones, counted from the stack's
   * first. */
  std::vector<std::size_t> blankViews;
  /** Only a CorrectedScan gives these two. */
  std::size_t zingerPixels = 0;
  RingReport rings;
};

} // namespace lamino
#pragma GCC visibility pop
