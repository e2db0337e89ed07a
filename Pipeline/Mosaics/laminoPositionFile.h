#pragma once

#include "laminoMosaicTile.h"

namespace lamino::mosaic
{

/** Each tile's position in the tiles' unit. Rows are in the tiles' order, unless a column names their files. */
std::vector<Vector> ReadPositionFile(const std::string & fileName, const std::vector<Tile> & tiles);

} // namespace lamino::mosaic
