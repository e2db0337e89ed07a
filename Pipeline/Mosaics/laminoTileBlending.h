#pragma once

#include "laminoMosaicWork.h"
#include "laminoVolumeWriter.h"

namespace lamino::mosaic
{

/** The least that the functions below need. */
std::size_t EstimateBlendingBytes(const std::vector<Tile> & tiles, const Region & whole);

/** Sets the tiles' offsets in value, whose mean is 0, so that they agree in their overlaps. */
void EvenOutValues(std::vector<Tile> & tiles, const Region & whole, const Work & work);

/** Writes the weighted mean of the tiles, and 0 where there is none. */
void BlendTiles(const std::vector<Tile> & tiles, const Region & whole, VolumeWriter & writer, const Work & work);

} // namespace lamino::mosaic
