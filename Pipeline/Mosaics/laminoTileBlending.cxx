#include "laminoTileBlending.h"

#include "laminoArithmetic.h"

#include <vnl/algo/vnl_cholesky.h>

namespace lamino::mosaic
{
namespace
{

/** Few, so that a band stays in the cache, unless a file decodes more of them together. */
std::size_t CountBandRows(const std::vector<Tile> & tiles)
{
  std::size_t rows = 32;
  for (const Tile & tile : tiles)
  {
    const auto & header = tile.reader->GetHeader();
    rows = std::max(rows, header.chunkBytes / header.chunkFrames / header.type.bytes / header.size[0]);
  }
  return std::min<std::size_t>(rows, 512);
}

/** The weights of a band, and one tile's part of it as stored and as sampled. */
std::size_t EstimateBandBytes(const std::vector<Tile> & tiles, const Region & whole, std::size_t slices)
{
  std::size_t width = 0;
  for (const Tile & tile : tiles)
    width = std::max(width, tile.GetRegion().GetSize(0) + 4);
  return (CountBandRows(tiles) + 4) * (whole.GetSize(0) * slices + 3 * width * (slices + 4)) * sizeof(float);
}

Region GetBand(Region region, std::size_t rows, std::size_t band)
{
  region.SetIndex(1, region.GetIndex(1) + static_cast<long>(band * rows));
  region.SetSize(1, std::min(rows, region.GetSize(1) - band * rows));
  return region;
}

} // namespace

std::size_t EstimateBlendingBytes(const std::vector<Tile> & tiles, const Region & whole)
{
  return whole.GetSize(0) * whole.GetSize(1) * sizeof(float) + EstimateBandBytes(tiles, whole, 1);
}

void EvenOutValues(std::vector<Tile> & tiles, const Region & whole, const Work & work)
{
  const auto overlaps = ListOverlaps(tiles, 0);
  const std::size_t rows = CountBandRows(tiles);
  // The mean of the first tile less the second, and how many voxels that rests on.
  std::vector<std::array<double, 2>> differences(overlaps.size());
  work.Run(overlaps.size(), EstimateBandBytes(tiles, whole, 1), [&](std::size_t pair) {
    const Region & region = overlaps[pair].region;
    std::array<double, 3> sums{};
    for (std::size_t step = DivideRoundingUp(region.GetSize(2), 12), z = step / 2; z < region.GetSize(2); z += step)
      for (std::size_t index = 0; index < DivideRoundingUp(region.GetSize(1), rows); ++index)
      {
        Region band = GetBand(region, rows, index);
        band.SetIndex(2, region.GetIndex(2) + static_cast<long>(z));
        band.SetSize(2, 1);
        std::vector<std::array<Voxels, 2>> kept;
        tiles[overlaps[pair].first].Sample(
          band, [&](auto &, const Voxels & values, const Voxels & weights) { kept.push_back({ values, weights }); });
        tiles[overlaps[pair].second].Sample(band, [&](auto & first, const Voxels & values, const Voxels & weights) {
          const auto & [otherValues, otherWeights] = kept[first[1] - band.GetIndex(1)];
          for (std::size_t x = 0; x < values.size(); ++x)
          {
            // It peaks midway, where both have the same cupping.
            const double weight = static_cast<double>(weights[x]) * otherWeights[x];
            sums = { sums[0] + weight * (otherValues[x] - values[x]), sums[1] + weight,
                     sums[2] + (weight > 0 ? 1 : 0) };
          }
        });
      }
    differences[pair] = { sums[1] > 0 ? sums[0] / sums[1] : 0, sums[2] };
  });

  // The faint pull to 0 fixes the mean of each group of tiles.
  vnl_matrix<double> normal(tiles.size(), tiles.size(), 0.0);
  normal.fill_diagonal(1e-3);
  vnl_vector<double> pull(tiles.size(), 0.0);
  for (std::size_t pair = 0; pair < overlaps.size(); ++pair)
  {
    const auto [a, b] = std::pair(overlaps[pair].first, overlaps[pair].second);
    const auto [difference, weight] = differences[pair];
    normal(a, a) += weight;
    normal(b, b) += weight;
    normal(a, b) = normal(b, a) = -weight;
    pull[a] -= weight * difference;
    pull[b] += weight * difference;
  }
  const vnl_vector<double> offsets = vnl_cholesky(normal, vnl_cholesky::quiet).solve(pull);
  for (std::size_t tile = 0; tile < tiles.size(); ++tile)
    tiles[tile].valueOffset = offsets[tile];
}

void BlendTiles(const std::vector<Tile> & tiles, const Region & whole, VolumeWriter & writer, const Work & work)
{
  const std::size_t width = whole.GetSize(0);
  const std::size_t area = width * whole.GetSize(1);
  const std::size_t rows = CountBandRows(tiles);
  // Each slab reads four more slices than it writes, so thick ones pay.
  std::size_t slices = EvenPartSize(whole.GetSize(2), 16);
  while (slices > 1 &&
         slices * area * sizeof(float) + CountCores() * EstimateBandBytes(tiles, whole, slices) > work.bytes)
    --slices;
  Voxels slab(slices * area);
  const auto depth = static_cast<double>(whole.GetSize(2));
  for (std::size_t z = 0; z < whole.GetSize(2); z += slices)
  {
    Region region = whole;
    region.SetIndex(2, whole.GetIndex(2) + static_cast<long>(z));
    region.SetSize(2, std::min(slices, whole.GetSize(2) - z));
    Work part = work.GetPart(static_cast<double>(z) / depth, static_cast<double>(z + region.GetSize(2)) / depth);
    part.bytes -= std::min(part.bytes, slab.size() * sizeof(float));
    part.Run(DivideRoundingUp(whole.GetSize(1), rows), EstimateBandBytes(tiles, whole, slices), [&](std::size_t index) {
      const Region band = GetBand(region, rows, index);
      const std::size_t length = width * band.GetSize(1);
      const auto getSums = [&](std::size_t slice) { return &slab[slice * area + index * rows * width]; };
      Voxels totals(band.GetNumberOfPixels());
      for (std::size_t slice = 0; slice < band.GetSize(2); ++slice)
        std::fill_n(getSums(slice), length, 0.0F);
      for (const Tile & tile : tiles)
        if (Region own = tile.GetRegion(); own.Crop(band))
          tile.Sample(own, [&](const itk::Index<3> & first, const Voxels & values, const Voxels & weights) {
            const itk::Offset<3> at = first - band.GetIndex();
            float * sum = getSums(at[2]) + at[1] * width + at[0];
            float * total = &totals[at[2] * length + at[1] * width + at[0]];
            for (std::size_t x = 0; x < values.size(); ++x)
            {
              sum[x] += weights[x] * values[x];
              total[x] += weights[x];
            }
          });
      for (std::size_t slice = 0; slice < band.GetSize(2); ++slice)
        std::transform(getSums(slice), getSums(slice) + length, &totals[slice * length], getSums(slice),
                       [](float sum, float total) { return sum / (total + 1e-30F); });
    });
    ParallelFor(region.GetSize(2), [&](std::size_t slice) { writer.WriteSlice(z + slice, &slab[slice * area]); });
  }
}

} // namespace lamino::mosaic
