#pragma once

#include "laminoKernel.h"
#include "laminoRayView.h"

#include <optional>

namespace lamino
{

/** How ProjectTiles.cl takes views that share their axes. */
struct RayBundles
{
  /** The Bundle of that file. */
  struct Bundle
  {
    cl_float2 origin;
    cl_float2 cell;
    cl_int firstView;
    cl_int viewCount;
  };

  /** Some planes, as the bundles cross them. */
  struct Run
  {
    /** The first and last, counted from the middle plane. */
    cl_int2 planes;
    /** For each bundle, along q and p. */
    std::vector<std::array<std::size_t, 2>> cellCounts;
  };

  ProgramSource source;
  std::size_t items;
  std::vector<Run> runs;
  /** For each run in turn. */
  std::vector<Bundle> bundles;
};

/** The order in which views of about one direction follow one another. */
std::pair<bool, double> GetDirectionKey(const RayView & view);

/** Nothing if no tile fits, or the views, which are in that order, are too unlike to share one. `size` is along (p, q,
 * s). */
std::optional<RayBundles> BundleRays(const Device::Pointer & device,
                                     const std::vector<RayView> & views,
                                     const std::array<std::size_t, 3> & size,
                                     const std::array<std::size_t, 2> & detector);

} // namespace lamino
