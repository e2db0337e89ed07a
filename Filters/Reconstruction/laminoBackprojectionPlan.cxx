#include "laminoBackprojectionPlan.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoTile.h"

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
  if (rowStep > maxRowStep || !std::ranges::all_of(steps, fits))
    return std::nullopt;
  return static_cast<float>(rowStep);
}

/** How far apart the voxels of `block` can fall. */
Tile::Extent MeasureExtent(const VoxelSteps & steps, const WorkShape & block)
{
  Tile::Extent most{};
  for (const auto & view : steps)
    for (std::size_t axis = 0; axis < 2; ++axis)
    {
      double extent = 0;
      for (std::size_t along = 0; along < 3; ++along)
        extent += std::abs(view[axis][along]) * static_cast<double>(block[along] - 1);
      most[axis] = std::max(most[axis], extent);
    }
  return most;
}

Tile ChooseUprightTile(const VoxelSteps & steps, float rowStep, const WorkShape & block)
{
  const auto extent = MeasureExtent(steps, { block[0], block[1], 1 });
  return Tile::OfStacks(block, extent, rowStep, extent[0] > static_cast<double>(2 * block[0] + 1));
}

WorkShape ChooseBlock(const DeviceInfo & device, std::size_t maxItems)
{
  return ReduceWorkGroupShape(device.GetShape("backprojection", GetDefaultWorkGroupShape(2)),
                              std::min(maxItems, device.maxWorkGroupShape[0]), { maxItems, maxItems, 1 });
}

/** Each view of a launch has a Placement and a bit. */
std::size_t CountOtherBytes(const WorkShape & block, std::size_t placementBytes)
{
  return block[0] * block[1] * (placementBytes + 1) + 64;
}

/** How many terms of Series.cl leave an error below float's over `voxels`, or 0 if that takes too many. */
int CountTerms(double bend, std::size_t voxels)
{
  const double reach = static_cast<double>(voxels) / 2;
  for (int terms = 2; terms <= 4; ++terms)
    if (reach * std::pow(bend * reach, terms) < 1.6e-5)
      return terms;
  return 0;
}

ProgramSource Specialise(const Tile & tile, const Beam & beam, int terms)
{
  return tile.Specialise("BackprojectTiles.cl")
    .Define("CONE", beam.isCone)
    .Define("WEIGHTED", beam.weighsByDepth)
    .Define("TERMS", terms)
    .LimitRegisters(128);
}

} // namespace

std::optional<BackprojectionPlan> PlanTiles(
  const DeviceInfo & device, const VoxelSteps & steps, const Beam & beam, std::size_t slices, std::size_t maxItems)
{
  WorkShape block = ChooseBlock(device, maxItems);
  const std::size_t items = block[0] * block[1];
  const float rowStep = beam.isCone ? NAN : FindRowStep(steps).value_or(NAN);
  for (std::size_t maxDepth = 64; maxDepth >= 8 && items >= 16; maxDepth /= 2)
  {
    block[2] = EvenPartSize(slices, maxDepth);
    const Tile tile = std::isnan(rowStep) ? Tile::OfPairs(block, MeasureExtent(steps, block))
                                          : ChooseUprightTile(steps, rowStep, block);
    if (tile.Fits(device, CountOtherBytes(block, beam.isCone ? 64 : 48)))
      return BackprojectionPlan{ BackprojectionMethod::Tiles,
                                 Specialise(tile, beam, CountTerms(beam.bends[2], block[2])), block, items };
  }
  return std::nullopt;
}

double RayFootprint::GetReach() const
{
  return (std::abs(perRow[0]) + std::abs(perRow[1])) / std::abs(perColumn[0] * perRow[1] - perColumn[1] * perRow[0]);
}

std::optional<BackprojectionPlan> PlanRayTiles(const DeviceInfo & device,
                                               const VoxelSteps & steps,
                                               const std::vector<RayFootprint> & footprints,
                                               std::size_t slices,
                                               std::size_t maxItems)
{
  constexpr double maxLean = 0.125;
  const float rowStep = FindRowStep(steps, maxLean).value_or(0);
  if (!(rowStep > 0))
    return std::nullopt;
  double lean = 0;
  double skew = 0;
  double columnReach = 0;
  double rowReach = 0;
  bool isAlongP = true;
  for (std::size_t view = 0; view < steps.size(); ++view)
    if (const auto & [perColumn, perRow, weight] = footprints[view]; weight != 0)
    {
      lean = std::max(lean, std::abs(steps[view][0][2]));
      skew = std::max(skew, std::abs(perColumn[0] / perRow[0]));
      columnReach = std::max(columnReach, footprints[view].GetReach());
      rowReach = std::max(rowReach, 1 / perRow[0]);
      const auto getMiss = [&](std::size_t axis) {
        return footprints[view].perColumn[axis] * steps[view][0][2] + footprints[view].perRow[axis] * steps[view][1][2];
      };
      isAlongP = isAlongP && std::abs(getMiss(0) - 1) + std::abs(getMiss(1)) < Negligible;
    }

  WorkShape block = ChooseBlock(device, maxItems);
  const std::size_t items = block[0] * block[1];
  for (std::size_t maxDepth = 64; maxDepth >= 8 && items >= 16; maxDepth /= 2)
  {
    block[2] = EvenPartSize(slices, maxDepth);
    const double drift = lean * static_cast<double>(block[2] - 1);
    // Rounded, so that the parts of a scan share a few programs.
    const auto round = [](double rows) { return std::ceil(rows * 32) / 32; };
    const double slack = lean < Negligible ? 0 : round(std::max(skew, 0.01) * drift / 2);
    const double rows = isAlongP && slack == 0 ? rowStep : round(rowReach + slack);
    const Tile tile = Tile::OfRays(block, MeasureExtent(steps, block), rowStep,
                                   { columnReach, rows + skew * (columnReach + drift / 2) });
    // Each column of drift is one more for all voxels to read.
    if ((drift < 0.7 || maxDepth <= 16) && rows < 4 && tile.Fits(device, CountOtherBytes(block, 80)))
      return BackprojectionPlan{
        BackprojectionMethod::Tiles,
        Specialise(tile, {}, 0).Define("P_IS_Z", isAlongP).DefineFloat("SLACK", slack).DefineFloat("ROW_REACH", rows),
        block, items
      };
  }
  return std::nullopt;
}

std::optional<BackprojectionPlan> PlanLine(const DeviceInfo & device,
                                           const VoxelSteps & steps,
                                           const Beam & beam,
                                           const itk::Size<3> & size,
                                           std::size_t maxItems)
{
  const std::size_t items =
    std::min({ maxItems, device.maxWorkGroupShape[0], 2 * MaxLineBlock }) / MaxLineBlock * MaxLineBlock;
  if (items < MaxLineBlock)
    return std::nullopt;
  for (std::size_t depth = MaxLineBlock / 2; depth >= 16; depth /= 2)
  {
    const WorkShape block{ MaxLineBlock, items / MaxLineBlock, depth };
    const Tile tile = Tile::OfLine(block, MeasureExtent(steps, { block[0], block[1] * depth, 1 })[0]);
    // A work-group waits for each view, so there must be enough to take turns.
    const bool fills = size[0] * size[1] >= device.computeUnits * items * depth * 3 / 2;
    if (fills && tile.Fits(device, CountOtherBytes(block, 64)))
      return BackprojectionPlan{
        BackprojectionMethod::Tiles, Specialise(tile, beam, CountTerms(beam.bends[1], depth)), block, items, 0, 1, true
      };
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
  const std::size_t rows = CountUprightRows(rowStep.value_or(0), lanes);
  const std::size_t margin = RoundUp(rows, lanes);
  auto source = ProgramSource::Library("BackprojectStrips.cl");
  source.Define("DEPTH", depth)
    .Define("CONE", false)
    .Define("ADJOINT", false)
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
    .Define("TERMS", CountTerms(beam.bends[1], VoxelRuns))
    .Define("RUNS", ToInt(VoxelRuns))
    .DefineLanes(device.vectorWidth);
  WorkShape block = isFlat ? device.GetShape("backprojection-2d", { 32, 4, 1 }) : WorkShape{ 16, 2, 8 };
  block[1] *= VoxelRuns;
  return { BackprojectionMethod::Voxels, source, block, isFlat ? 4096U : 32U, 2 + overhang.value_or(0),
           device.vectorWidth,           isFlat };
}

} // namespace lamino
