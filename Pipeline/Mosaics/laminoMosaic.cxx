#include "laminoMosaic.h"

#include "laminoCalibration.h"
#include "laminoFileNames.h"
#include "laminoHost.h"
#include "laminoMosaicOptions.h"
#include "laminoPositionFile.h"
#include "laminoTileBlending.h"
#include "laminoTilePlacement.h"

#include <fmt/format.h>
#include <vnl/vnl_inverse.h>

namespace lamino
{
namespace
{

using namespace mosaic;

std::vector<Tile> OpenTiles(const MosaicOptions & options)
{
  if (options.volumes.size() < 2 || options.volumes.size() > 400)
    Fail("A mosaic takes 2 to 400 volumes.");
  if (options.search > 100)
    Fail("The `search` reaches at most 100 voxels.");
  VerifyNotAnInput(options.output, { options.positions });
  std::vector<Tile> tiles;
  for (const std::string & name : options.volumes)
  {
    const Tile & tile = tiles.emplace_back(name);
    tile.VerifyLike(tiles[0]);
    for (const auto & file : tile.reader->GetHeader().files)
      VerifyNotAnInput(options.output, { file, file.parent_path() });
    if (!tile.stage && options.positions.empty())
      Fail(fmt::format("'{}' records no stage position. Give `positions`.", name));
  }
  return tiles;
}

/** Sets the corners so that the reference lies on the mosaic's voxels, and gives the region that holds all tiles. */
Region LayOut(std::vector<Tile> & tiles, const std::vector<Vector> & positions, std::size_t reference)
{
  itk::Index<3> lower{};
  itk::Index<3> upper{};
  for (std::size_t index = 0; index < tiles.size(); ++index)
  {
    Tile & tile = tiles[index];
    tile.corner = vnl_inverse(tiles[0].steps) *
                  ((positions[index] - positions[reference]) + (tile.origin - tiles[reference].origin));
    if (!(tile.corner.inf_norm() < 1e6))
      Fail(fmt::format("'{}' lies {:.3g} voxels from '{}'. The positions must be in the volumes' unit, which is {}.",
                       tile.name, tile.corner.inf_norm(), tiles[reference].name, tile.unit));
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      lower[axis] = std::min(lower[axis], tile.GetRegion().GetIndex(axis));
      upper[axis] = std::max(upper[axis], tile.GetRegion().GetUpperIndex()[axis]);
    }
  }
  Region whole(lower, {});
  whole.SetUpperIndex(upper);
  return whole;
}

/** Its index 0 is the first voxel of `tile`. Any unit of length becomes millimetres, as in every output. */
VolumeImage::Pointer MakeGrid(const Tile & tile, const Vector & position, const Region & whole)
{
  const double scale = FindUnitRatio(tile.unit, "mm").value_or(1);
  Vector spacing;
  for (unsigned int axis = 0; axis < 3; ++axis)
    spacing[axis] = tile.steps.get_column(axis).two_norm() * scale;
  auto grid = VolumeImage::New();
  grid->SetLargestPossibleRegion(whole);
  grid->SetSpacing(spacing.data_block());
  grid->SetDirection(itk::Matrix<double, 3, 3>(Matrix(tile.steps).normalize_columns()));
  grid->SetOrigin(((position + tile.origin) * scale).data_block());
  return grid;
}

std::size_t ChooseMemory(const MosaicOptions & options, const std::vector<Tile> & tiles, Region whole)
{
  std::size_t resident = 0;
  for (const Tile & tile : tiles)
    resident += tile.reader->GetHeader().residentBytes;
  // The tiles have yet to move.
  whole.PadByRadius(static_cast<long>(options.search));
  const std::size_t least =
    resident + std::max(EstimateMatchingBytes(tiles, options.search), EstimateBlendingBytes(tiles, whole));
  const std::size_t budget = options.hostMemory.value_or(GetAvailableHostMemory() / 2);
  if (budget < least)
    throw OutOfMemory(
      fmt::format("The host memory of {} is too small for a mosaic of about {} x {} voxels per slice. The least that "
                  "would do is `host-memory` {}M.",
                  FormatBytes(static_cast<double>(budget)), whole.GetSize(0) - 2 * options.search,
                  whole.GetSize(1) - 2 * options.search, DivideRoundingUp(least, 1U << 20U)));
  return budget - resident;
}

MosaicReport Describe(const std::vector<Tile> & tiles,
                      const std::vector<Vector> & positions,
                      const Placement & placement,
                      bool searched)
{
  MosaicReport report;
  report.reference = placement.reference;
  const Matrix & steps = tiles[0].steps;
  const auto overlaps = ListOverlaps(tiles, 0);
  const bool isFlat = std::ranges::all_of(tiles, [](auto & tile) { return tile.GetRegion().GetSize(2) == 1; });
  std::map<std::string, std::vector<std::string>> doubts;
  for (std::size_t index = 0; index < tiles.size(); ++index)
  {
    const Tile & tile = tiles[index];
    auto & placed = report.tiles.emplace_back();
    const Matrix covariance = steps * placement.covariances[index] * steps.transpose();
    std::vector<char> open;
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      placed.position[axis] = positions[index][axis];
      if (const double spread = std::sqrt(std::abs(covariance(axis, axis)));
          spread < MaxUncertainty * steps.get_row(axis).two_norm())
        placed.uncertainty[axis] = spread;
      else if (axis < 2 || !isFlat)
        open.push_back("xyz"[axis]);
    }
    placed.valueOffset = tile.valueOffset;
    if (std::ranges::none_of(overlaps, [&](auto & of) { return of.first == index || of.second == index; }))
      doubts["No other tile overlaps {}. The positions must be in the volumes' unit."].push_back(tile.name);
    else if (searched && !open.empty())
      doubts[fmt::format(
               "The overlaps do not decide {} of {{}}, so the given positions count there. They lack features, "
               "repeat within the `search`, or are off by more than that.",
               fmt::join(open, ", "))]
        .push_back(tile.name);
    if (tile.isCentred && std::ranges::any_of(tiles, [&](auto & other) { return other.origin != tile.origin; }))
      doubts["No origin is stated in {}, so the position is that of the middle."].push_back(tile.name);
  }
  for (const auto & [doubt, names] : doubts)
    report.warnings.push_back(fmt::format(fmt::runtime(doubt), fmt::format("'{}'", fmt::join(names, "', '"))));
  for (const auto & [first, second] : placement.contradicted)
    report.warnings.push_back(fmt::format("A match of '{}' with '{}' contradicts others, and is left out.",
                                          tiles[first].name, tiles[second].name));
  return report;
}

std::string MakeMosaicRecord(MosaicOptions options, const MosaicReport & report, const VolumeImage & grid)
{
  Record record;
  WriteOptions(ListOptions(options), record);
  record.BeginDerived();
  // OpenVolume() also takes this key to mean that an origin of 0 is meant.
  const auto & region = grid.GetLargestPossibleRegion();
  itk::ContinuousIndex<double, 3> middle;
  for (unsigned int axis = 0; axis < 3; ++axis)
    middle[axis] = static_cast<double>(region.GetIndex(axis) + region.GetUpperIndex()[axis]) / 2;
  const auto point = grid.TransformContinuousIndexToPhysicalPoint<double>(middle);
  record.Add("offset", std::array{ point[0], point[1], point[2] });
  for (std::size_t index = 0; index < report.tiles.size(); ++index)
  {
    record.Add(fmt::format("position-{}", index).c_str(), report.tiles[index].position);
    record.Add(fmt::format("value-offset-{}", index).c_str(), report.tiles[index].valueOffset);
  }
  record.Add("warnings", report.warnings);
  return record.GetText();
}

} // namespace

MosaicReport StitchFiles(const MosaicOptions & options, const ProgressCallback & progress)
{
  std::vector<Tile> tiles = OpenTiles(options);
  std::vector<Vector> positions(tiles.size());
  if (options.positions.empty())
    std::ranges::transform(tiles, positions.begin(), [](const Tile & tile) { return *tile.stage; });
  else
    positions = ReadPositionFile(options.positions, tiles);
  Region whole = LayOut(tiles, positions, 0);
  VolumeWriter::Options output{ options.output, "", options.overwrite,
                                FindUnitRatio(tiles[0].unit, "mm") ? LengthUnit::Millimetre : LengthUnit::Pixel };
  const Work work{ ChooseMemory(options, tiles, whole), progress ? progress : [](double) {} };
  // The true grid is only known after the search, which a bad name or a full disk should not wait for.
  std::optional<VolumeWriter> writer(std::in_place, output, *MakeGrid(tiles[0], positions[0], whole));

  const auto matches =
    options.search > 0 ? MatchTiles(tiles, options.search, work.GetPart(0, 0.3)) : std::vector<Match>();
  const Placement placement = PlaceTiles(tiles.size(), matches, std::max(static_cast<double>(options.search) / 2, 2.0),
                                         work.GetPart(0.3, 0.3).progress);
  for (std::size_t index = 0; index < tiles.size(); ++index)
    positions[index] += tiles[0].steps * placement.moves[index];
  whole = LayOut(tiles, positions, placement.reference);
  EvenOutValues(tiles, whole, work.GetPart(0.3, 0.35));

  MosaicReport report = Describe(tiles, positions, placement, options.search > 0);
  std::copy_n(whole.GetSize().begin(), 3, report.size.begin());
  const auto grid = MakeGrid(tiles[placement.reference], positions[placement.reference], whole);
  output.record = MakeMosaicRecord(options, report, *grid);
  writer.emplace(output, *grid);
  writer->Begin({}, false);
  BlendTiles(tiles, whole, *writer, work.GetPart(0.35, 1));
  writer->Commit();
  return report;
}

} // namespace lamino
