#include "laminoBackprojectionPlan.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

/** Steps below this move a column of voxels by less than float resolves. */
constexpr double Negligible = 1e-8;

/** The rows per voxel along z, if they are the same in all views, columns of voxels use most of the rows that they
 * pass, and u moves by less than `maxLean` per voxel. */
std::optional<float> FindRowStep(const VoxelSteps & steps, double maxLean = Negligible)
{
  constexpr double maxRowStep = 2.5;
  const double rowStep = steps.front()[1][2];
  const auto fits = [&](const auto & step) {
    return std::abs(step[0][2]) < maxLean && std::abs(step[1][2] - rowStep) < Negligible;
  };
  if (rowStep > maxRowStep || !std::all_of(steps.begin(), steps.end(), fits))
    return std::nullopt;
  return static_cast<float>(rowStep);
}

/** The rows that an upright column reads, as ROW_OF in Backproject.cl counts them. */
std::size_t CountRows(float rowStep, std::size_t depth)
{
  return static_cast<std::size_t>(static_cast<float>(depth - 1) * rowStep) + 3;
}

/** How many pixels along a detector axis can be the upper left one of a voxel in `block`. */
std::size_t CountCells(const VoxelSteps & steps, std::size_t axis, const WorkShape & block)
{
  constexpr double roundingMargins = 1.0 / 128;
  constexpr double tooMany = 1e6;
  double reach = 0;
  for (const auto & view : steps)
  {
    double extent = 0;
    for (std::size_t along = 0; along < 3; ++along)
      extent += std::abs(view[axis][along]) * static_cast<double>(block[along] - 1);
    reach = std::max(reach, extent);
  }
  return static_cast<std::size_t>(std::min(reach + roundingMargins, tooMany)) + 2;
}

/** The texels that a block needs in local memory. */
struct Tile
{
  /** Pixels in a texel: below one another in TileOfStacks.cl, side by side in TileOfPairs.cl. */
  std::size_t texelSize;
  std::size_t width;
  std::size_t height;
  std::size_t pitch;
  std::size_t texels;
};

/** The first pitch from `length` on that is `residue` away from a multiple of the texels in 32 banks. */
std::size_t SpreadOverBanks(std::size_t length, std::size_t texelSize, std::size_t residue)
{
  const std::size_t slots = 32 / texelSize;
  while (length % slots != residue && length % slots != slots - residue)
    ++length;
  return length;
}

// The layouts and residues are those with the fewest bank conflicts for squares of 4 x 4 work-items over a turn.
Tile ChooseTile(const VoxelSteps & steps, std::optional<float> rowStep, const WorkShape & block)
{
  const std::size_t columns = CountCells(steps, 0, block);
  if (!rowStep)
  {
    const std::size_t height = CountCells(steps, 1, block) + 1;
    const std::size_t pitch = SpreadOverBanks(columns, 2, 5);
    return { 2, columns, height, pitch, height * pitch };
  }
  const bool hasLargeVoxels = columns > 2 * block[0] + 2;
  const std::size_t stacked = hasLargeVoxels ? 4 : 2;
  const std::size_t firstRows = CountCells(steps, 1, { block[0], block[1], 1 });
  const std::size_t height =
    (firstRows - 1) / stacked + DivideRoundingUp(CountRows(*rowStep, block[2]) + stacked - 1, stacked);
  const std::size_t pitch = SpreadOverBanks(height, stacked, 3);
  return { stacked, columns + 1, height, pitch, (columns + 1) * pitch };
}

/** How many terms of the series in BackprojectVoxels.cl leave an error below float's, or 0 if that takes too many. */
int CountTerms(double bend)
{
  const double ratio = bend * static_cast<double>(VoxelRuns) / 2;
  for (int terms = 2; terms <= 4; ++terms)
    if (std::pow(ratio, terms) < 4e-6)
      return terms;
  return 0;
}

} // namespace

std::optional<BackprojectionPlan> PlanTiles(
  const DeviceInfo & device, const VoxelSteps & steps, const Beam & beam, std::size_t slices, std::size_t maxItems)
{
  WorkShape block = ReduceWorkGroupShape(device.GetShape("backprojection", GetDefaultWorkGroupShape(2)),
                                         std::min(maxItems, device.maxWorkGroupShape[0]), { maxItems, maxItems, 1 });
  const std::size_t items = block[0] * block[1];
  if (items < 16)
    return std::nullopt;

  // Each view of a launch has a Placement and a bit.
  const std::size_t otherBytes = items * (beam.isCone ? 65 : 49) + 64;
  // 64 sums and a work-item's share of the next tile leave room for two work-groups in 64 Ki registers.
  constexpr std::size_t maxShare = 36;
  const auto rowStep = beam.isCone ? std::nullopt : FindRowStep(steps);
  for (std::size_t maxDepth = 64; maxDepth >= 8; maxDepth /= 2)
  {
    block[2] = EvenPartSize(slices, maxDepth);
    const Tile tile = ChooseTile(steps, rowStep, block);
    if (tile.width > items || 2 * tile.texels * tile.texelSize * sizeof(float) + otherBytes > device.localMemory ||
        DivideRoundingUp(tile.height, items / tile.width) * tile.texelSize > maxShare)
      continue;
    auto source = ProgramSource::Library("BackprojectTiles.cl");
    source.Define("DEPTH", block[2])
      .Define("CONE", beam.isCone)
      .Define("WEIGHTED", beam.weighsByDepth)
      .Define("UPRIGHT", rowStep.has_value())
      .DefineFloat("ROW_STEP", rowStep.value_or(0))
      .Define("BLOCK_X", block[0])
      .Define("BLOCK_Y", block[1])
      .Define("STACKED", tile.texelSize)
      .Define("TILE_WIDTH", tile.width)
      .Define("TILE_HEIGHT", tile.height)
      .Define("PITCH", tile.pitch)
      .LimitRegisters(128);
    return BackprojectionPlan{ BackprojectionMethod::Tiles, source, block, items };
  }
  return std::nullopt;
}

BackprojectionPlan PlanStrips(const DeviceInfo & device, const VoxelSteps & steps, std::size_t slices)
{
  std::size_t lanes = device.vectorWidth;
  while (lanes >= 2 * slices)
    lanes /= 2;
  const auto rowStep = lanes > 1 ? FindRowStep(steps, 1.0 / static_cast<double>(lanes)) : std::nullopt;
  const bool isUpright = rowStep && FindRowStep(steps);
  const std::size_t depth = RoundUp(EvenPartSize(slices, device.vectorWidth * (rowStep ? 8 : 4)), lanes);
  const std::size_t rows = CountRows(rowStep.value_or(0), lanes);
  const std::size_t margin = RoundUp(rows, lanes);
  auto source = ProgramSource::Library("BackprojectStrips.cl");
  source.Define("DEPTH", depth)
    .Define("CONE", false)
    .Define("UPRIGHT", isUpright)
    .Define("LEANING", rowStep && !isUpright)
    .DefineFloat("ROW_STEP", rowStep.value_or(0))
    .Define("ROWS", rows)
    .DefineLanes(lanes)
    .Define("MARGIN", margin)
    .Define("SIDE", ZeroStrips)
    .Define("SPAN", device.vectorWidth);
  const WorkShape block = device.GetShape("backprojection", GetDefaultWorkGroupShape(2));
  return {
    BackprojectionMethod::Strips, source, { std::max(block[0], device.vectorWidth), block[1], depth }, 64, margin, lanes
  };
}

BackprojectionPlan PlanVoxels(const DeviceInfo & device,
                              const Beam & beam,
                              bool isFlat,
                              std::optional<std::size_t> overhang)
{
  auto source = ProgramSource::Library("BackprojectVoxels.cl");
  source.Define("CONE", beam.isCone)
    .Define("WEIGHTED", beam.weighsByDepth)
    .Define("FLAT", isFlat)
    .Define("COVERED", overhang.has_value())
    .Define("TERMS", CountTerms(beam.bend))
    .Define("RUNS", ToInt(VoxelRuns))
    .DefineLanes(device.vectorWidth);
  WorkShape block = isFlat ? device.GetShape("backprojection-2d", { 32, 4, 1 }) : WorkShape{ 16, 2, 8 };
  block[1] *= VoxelRuns;
  return { BackprojectionMethod::Voxels, source, block, isFlat ? 4096U : 32U, 2 + overhang.value_or(0),
           device.vectorWidth,           isFlat };
}

} // namespace lamino
