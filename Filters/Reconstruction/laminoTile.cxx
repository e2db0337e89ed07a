#include "laminoTile.h"

#include "laminoArithmetic.h"

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

/** How many pixels along an axis can be the first one of a sample. */
std::size_t CountCells(double extent)
{
  constexpr double roundingMargins = 1.0 / 128;
  constexpr double tooMany = 1e6;
  return static_cast<std::size_t>(std::min(tooMany, extent + roundingMargins)) + 2;
}

/** The first pitch from `length` on that is `residue` away from a multiple of the texels in 32 banks. The residues in
 * use are those with the fewest bank conflicts for squares of 4 x 4 work-items over a turn. */
std::size_t SpreadOverBanks(std::size_t length, std::size_t texelSize, std::size_t residue)
{
  const std::size_t slots = 32 / texelSize;
  while (length % slots != residue && length % slots != slots - residue)
    ++length;
  return length;
}

} // namespace

double RoundExtent(double extent)
{
  return std::ceil((extent + 2.01) / 4) * 4 - 2.01;
}

std::size_t CountUprightRows(float rowStep, std::size_t depth)
{
  return static_cast<std::size_t>(static_cast<float>(depth - 1) * rowStep) + 3;
}

Tile Tile::OfPairs(const WorkShape & block, Extent extent)
{
  Tile tile;
  tile.m_Block = block;
  tile.m_TexelSize = 2;
  tile.m_Width = CountCells(extent[0]);
  tile.m_Height = CountCells(extent[1]) + 1;
  tile.m_Pitch = SpreadOverBanks(tile.m_Width, 2, 5);
  return tile;
}

Tile Tile::OfLine(const WorkShape & block, double extent)
{
  Tile tile = OfPairs(block, { extent, 0 });
  tile.m_Height = 1;
  tile.m_IsLine = true;
  return tile;
}

Tile Tile::OfStacks(const WorkShape & block, Extent extent, float rowStep, bool isSparse)
{
  const std::size_t stacked = isSparse ? 4 : 2;
  Tile tile;
  tile.m_Block = block;
  tile.m_RowStep = rowStep;
  tile.m_TexelSize = stacked;
  tile.m_Width = CountCells(extent[0]) + 1;
  tile.m_Height = (CountCells(extent[1]) - 1) / stacked +
                  DivideRoundingUp(CountUprightRows(rowStep, block[2]) + stacked - 1, stacked);
  tile.m_Pitch = SpreadOverBanks(tile.m_Height, stacked, 3);
  return tile;
}

Tile Tile::OfRays(const WorkShape & block, Extent extent, float rowStep, Extent reach)
{
  Tile tile;
  tile.m_Block = block;
  tile.m_RowStep = rowStep;
  tile.m_TexelSize = 1;
  tile.m_HoldsRays = true;
  tile.m_Lead = { CountCells(reach[0]) - 1, CountCells(reach[1]) - 1 };
  tile.m_Width = tile.m_Lead[0] + CountCells(RoundExtent(extent[0] + reach[0]));
  tile.m_Height = tile.m_Lead[1] + CountCells(RoundExtent(extent[1] + reach[1])) + 1;
  tile.m_Pitch = SpreadOverBanks(tile.m_Height, 1, 7);
  return tile;
}

bool Tile::Fits(const DeviceInfo & device, std::size_t otherBytes) const
{
  // 64 sums and this many pixels leave room for two work-groups in 64 Ki registers.
  constexpr std::size_t maxShare = 36;
  const std::size_t items = m_Block[0] * m_Block[1];
  const std::size_t bytes = (m_RowStep ? m_Width : m_Height) * m_Pitch * m_TexelSize * sizeof(float);
  return m_Width <= items && 2 * bytes + otherBytes <= device.localMemory &&
         DivideRoundingUp(m_Height, items / m_Width) * m_TexelSize <= maxShare;
}

ProgramSource Tile::Specialise(const char * fileName) const
{
  return ProgramSource::Library(fileName)
    .Define("BLOCK_X", m_Block[0])
    .Define("BLOCK_Y", m_Block[1])
    .Define("DEPTH", m_Block[2])
    .DefineLanes(1)
    .Define("FLAT", m_IsLine)
    .Define("UPRIGHT", m_RowStep.has_value())
    .DefineFloat("ROW_STEP", m_RowStep.value_or(0))
    .Define("STACKED", m_TexelSize)
    .Define("TILE_WIDTH", m_Width)
    .Define("TILE_HEIGHT", m_Height)
    .Define("PITCH", m_Pitch)
    .Define("ADJOINT", m_HoldsRays)
    .Define("LEAD_COLUMNS", m_Lead[0])
    .Define("LEAD_ROWS", m_Lead[1]);
}

} // namespace lamino
