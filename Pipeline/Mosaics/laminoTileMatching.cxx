#include "laminoTileMatching.h"

#include "laminoArithmetic.h"

namespace lamino::mosaic
{
namespace
{

constexpr itk::Size<3> LargestBlock{ { 94, 94, 46 } };
/** An overlap is done once so many blocks decide every direction, which lets two outvote one. */
constexpr std::size_t BlocksPerRound = 3;
constexpr std::size_t Rounds = 6;

/** A peak needs a neighbour on each side, and the given positions are rounded. */
itk::Size<3> GetReach(const std::vector<Tile> & tiles, const Overlap & overlap, std::size_t search)
{
  const std::size_t slices =
    std::max(tiles[overlap.first].GetRegion().GetSize(2), tiles[overlap.second].GetRegion().GetSize(2));
  return { { search + 1, search + 1, std::min(search + 1, slices - 1) } };
}

bool DecidesAll(const std::vector<TileShift> & shifts, const itk::Size<3> & reach)
{
  return shifts.size() == (reach[2] > 0 ? 3 : 2);
}

itk::Size<3> GetBlockSize(itk::Size<3> size)
{
  for (unsigned int axis = 0; axis < 3; ++axis)
    size[axis] = EvenPartSize(size[axis], LargestBlock[axis]);
  return size;
}

/** The blocks of an overlap with the most detail in both tiles, and then ever sparser ones from the rest, because the
 * strongest may all lie in a ball grid. */
std::vector<Region> ChooseBlocks(const Tile & first, const Tile & second, const Region & overlap)
{
  const itk::Size<3> size = GetBlockSize(overlap.GetSize());
  const auto last = overlap.GetUpperIndex();
  std::vector<std::pair<double, Region>> rated;
  for (long z = overlap.GetIndex(2); z <= last[2]; z += static_cast<long>(size[2]))
    for (long y = overlap.GetIndex(1); y <= last[1]; y += static_cast<long>(size[1]))
    {
      // Files are read in whole rows, so a row of blocks is rated at once.
      const std::size_t width = overlap.GetSize(0);
      std::vector<std::array<double, 2>> energies(DivideRoundingUp(width, size[0]));
      for (long slice = z + static_cast<long>(size[2] - 1) % 4 / 2; slice < z + static_cast<long>(size[2]); slice += 4)
      {
        const Region strip({ { overlap.GetIndex(0), y, slice } }, { { width, size[1], 1 } });
        const std::array details{ ReadDetail(first, strip, false), ReadDetail(second, strip, false) };
        for (std::size_t index = 0; index < details[0].size(); ++index)
          if (!std::isnan(details[0][index] + details[1][index]))
            for (const std::size_t side : { 0, 1 })
              energies[index % width / size[0]][side] += std::pow(details[side][index], 2);
      }
      for (std::size_t x = 0; x < energies.size(); ++x)
        rated.emplace_back(std::min(energies[x][0], energies[x][1]),
                           Region({ { overlap.GetIndex(0) + static_cast<long>(x * size[0]), y, z } }, size));
    }
  std::ranges::stable_sort(rated, [](const auto & a, const auto & b) { return a.first > b.first; });
  // The best one is tried even without detail, since the true overlap may be wider than the given one.
  while (rated.size() > 1 && rated.back().first == 0)
    rated.pop_back();
  std::vector<Region> blocks;
  for (std::size_t rank = 0; rank < rated.size() && blocks.size() < Rounds * BlocksPerRound;)
  {
    blocks.push_back(rated[rank].second);
    const double share = static_cast<double>(blocks.size()) / (Rounds * BlocksPerRound);
    rank = std::max(rank + 1, static_cast<std::size_t>(std::pow(rated.size(), share)));
  }
  return blocks;
}

std::vector<TileShift> MatchBlock(const Tile & first,
                                  const Tile & second,
                                  const Region & block,
                                  const itk::Size<3> & reach)
{
  const Peak plain = FindPeak(ShiftMap(first, second, block, reach, false), reach);
  if (DecidesAll(plain.shifts, reach) || plain.correlation < 0.7)
    return plain.shifts;
  // A grid shows in how much of the correlation goes with it. Without one, a second try would only give chance another
  // go.
  const Peak damped = FindPeak(ShiftMap(first, second, block, reach, true), reach);
  const bool hasGrid = 1 - damped.correlation > 1.5 * (1 - plain.correlation);
  return hasGrid && damped.shifts.size() > plain.shifts.size() ? damped.shifts : plain.shifts;
}

} // namespace

std::size_t EstimateMatchingBytes(const std::vector<Tile> & tiles, std::size_t search)
{
  std::size_t bytes = 1;
  for (const Overlap & overlap : search > 0 ? ListOverlaps(tiles, search) : std::vector<Overlap>())
    bytes =
      std::max({ bytes, 4 * sizeof(float) * (overlap.region.GetSize(0) + 8) * (LargestBlock[1] + 8),
                 ShiftMap::EstimateBytes(GetBlockSize(overlap.region.GetSize()), GetReach(tiles, overlap, search)) });
  return bytes;
}

std::vector<Match> MatchTiles(const std::vector<Tile> & tiles, std::size_t search, const Work & work)
{
  const auto overlaps = ListOverlaps(tiles, search);
  const std::size_t bytes = EstimateMatchingBytes(tiles, search);
  std::vector<std::vector<Region>> blocks(overlaps.size());
  work.GetPart(0, 0.2).Run(overlaps.size(), bytes, [&](std::size_t pair) {
    blocks[pair] = ChooseBlocks(tiles[overlaps[pair].first], tiles[overlaps[pair].second], overlaps[pair].region);
  });

  std::vector<Match> matches;
  std::vector<std::size_t> decided(overlaps.size());
  for (std::size_t round = 0; round < Rounds; ++round)
  {
    std::vector<std::pair<std::size_t, Region>> tasks;
    for (std::size_t pair = 0; pair < overlaps.size(); ++pair)
      for (std::size_t block = round * BlocksPerRound;
           block < std::min((round + 1) * BlocksPerRound, blocks[pair].size()) && decided[pair] < BlocksPerRound;
           ++block)
        tasks.emplace_back(pair, blocks[pair][block]);
    std::vector<std::vector<TileShift>> found(tasks.size());
    const double left = std::ldexp(0.8, -static_cast<int>(round));
    work.GetPart(1 - left, 1 - left / 2).Run(tasks.size(), bytes, [&](std::size_t task) {
      const Overlap & overlap = overlaps[tasks[task].first];
      found[task] =
        MatchBlock(tiles[overlap.first], tiles[overlap.second], tasks[task].second, GetReach(tiles, overlap, search));
    });
    for (std::size_t task = 0; task < tasks.size(); ++task)
    {
      const Overlap & overlap = overlaps[tasks[task].first];
      // The map compared the tiles at their nearest voxels.
      const auto whole = tiles[overlap.second].GetRegion().GetIndex() - tiles[overlap.first].GetRegion().GetIndex();
      const Vector rounding =
        Vector(whole[0], whole[1], whole[2]) - tiles[overlap.second].corner + tiles[overlap.first].corner;
      for (TileShift & shift : found[task])
        shift.length += dot_product(rounding, shift.direction);
      decided[tasks[task].first] += DecidesAll(found[task], GetReach(tiles, overlap, search)) ? 1 : 0;
      if (!found[task].empty())
        matches.push_back({ overlap.first, overlap.second, found[task] });
    }
  }
  return matches;
}

} // namespace lamino::mosaic
