#pragma once

#include "laminoMosaicWork.h"
#include "laminoShiftPeak.h"

namespace lamino::mosaic
{

/** What one block of an overlap says: how the second tile's corner must move against the first one's. */
struct Match
{
  std::size_t first;
  std::size_t second;
  std::vector<TileShift> shifts;
};

/** The least that MatchTiles() needs. */
std::size_t EstimateMatchingBytes(const std::vector<Tile> & tiles, std::size_t search);

std::vector<Match> MatchTiles(const std::vector<Tile> & tiles, std::size_t search, const Work & work);

} // namespace lamino::mosaic
