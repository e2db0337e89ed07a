#pragma once

#include "laminoMosaicTile.h"
#include "laminoParallel.h"
#include "laminoProgress.h"

#include <atomic>
#include <thread>

namespace lamino::mosaic
{

/** What one stage of a job may take, and its share of the progress. */
struct Work
{
  std::size_t bytes;
  ProgressCallback progress;

  Work GetPart(double from, double to) const
  {
    return { bytes, [=, all = progress](double done) { all(from + done * (to - from)); } };
  }

  /** On as many cores as have room for a task. Only the caller's thread reports. */
  void Run(std::size_t count, std::size_t bytesPerTask, const std::function<void(std::size_t)> & task) const
  {
    std::atomic<std::size_t> done{ 0 };
    const auto run = [&, caller = std::this_thread::get_id()](std::size_t index) {
      task(index);
      if (const auto finished = static_cast<double>(++done); std::this_thread::get_id() == caller)
        progress(finished / static_cast<double>(count));
    };
    ParallelFor(count, run, std::max<std::size_t>(bytes / bytesPerTask, 1));
    progress(1);
  }
};

struct Overlap
{
  std::size_t first;
  std::size_t second;
  Region region;
};

/** Where each tile meets a later one that has grown by `reach`. */
inline std::vector<Overlap> ListOverlaps(const std::vector<Tile> & tiles, std::size_t reach)
{
  std::vector<Overlap> overlaps;
  for (std::size_t second = 1; second < tiles.size(); ++second)
    for (std::size_t first = 0; first < second; ++first)
    {
      Region region = tiles[second].GetRegion();
      region.PadByRadius(static_cast<long>(reach));
      if (region.Crop(tiles[first].GetRegion()))
        overlaps.push_back({ first, second, region });
    }
  return overlaps;
}

} // namespace lamino::mosaic
