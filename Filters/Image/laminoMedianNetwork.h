#pragma once

#include "laminoNeighborhoodOperation.h"

namespace lamino
{

/** Straight-line code for the medians of a block of neighbouring pixels, as MedianNetwork.cl takes it. */
struct MedianNetwork
{
  /** Minima and maxima in the code. */
  std::size_t operations = 0;
  std::string code;
};

/** What the windows of a block have in common is sorted once. Then the block is halved again and again, and each half
 * merges in what its own windows share and drops the ranks that can no longer be the median. This is the scheme of
 * separable sorting networks (Adams 2021) with hierarchical tiling (Sugy 2025).  */
MedianNetwork GenerateMedianNetwork(const Extent & radius, const Extent & block);

} // namespace lamino
