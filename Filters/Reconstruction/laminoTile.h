#pragma once

#include "laminoDeviceInfo.h"
#include "laminoProgramSource.h"

#include <optional>

namespace lamino
{

/** The texels of Tile.cl that a work-group needs in local memory. Each way to make one takes how many pixels apart the
 * samples can lie along x and y. */
class Tile
{
public:
  using Extent = std::array<double, 2>;

  /** For TileOfPairs.cl. */
  static Tile OfPairs(const WorkShape & block, Extent extent);

  /** For TileOfLine.cl. */
  static Tile OfLine(const WorkShape & block, double extent);

  /** For TileOfStacks.cl. The extent is that of the first sum of each column. */
  static Tile OfStacks(const WorkShape & block, Extent extent, float rowStep, bool isSparse);

  /** For TileOfRays.cl. `reach` is how many columns and rows away from a voxel a ray is read. */
  static Tile OfRays(const WorkShape & block, Extent extent, float rowStep, Extent reach);

  /** Whether two fit beside `otherBytes` of local memory, and a work-item's share of a third in its registers. */
  bool Fits(const DeviceInfo & device, std::size_t otherBytes) const;

  ProgramSource Specialise(const char * fileName) const;

private:
  WorkShape m_Block{};
  std::optional<float> m_RowStep;
  bool m_IsLine = false;
  bool m_HoldsRays = false;
  /** Floats. */
  std::size_t m_TexelSize = 0;
  std::size_t m_Width = 0;
  std::size_t m_Height = 0;
  std::size_t m_Pitch = 0;
  /** The pixels before the first sample, which only rays need. */
  std::array<std::size_t, 2> m_Lead{};
};

/** Up to where a tile grows by four texels, so that the parts of a scan share a few programs. */
double RoundExtent(double extent);

/** The rows that an upright column of `depth` sums reads, as ROW_OF in Upright.cl counts them. */
std::size_t CountUprightRows(float rowStep, std::size_t depth);

} // namespace lamino
