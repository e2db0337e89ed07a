#pragma once

#include "laminoProgress.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** docs/mosaics.md describes each. */
struct MosaicOptions
{
  std::vector<std::string> volumes;
  /** A table with x, y and z of each volume's origin. The default is the stage position in each volume's record. */
  std::string positions;
  std::string output;
  bool overwrite = false;
  /** How many voxels the given positions of two neighbours may be off from each other. 0 keeps them. */
  std::size_t search = 12;
  /** In bytes. The default is half of what is free. */
  std::optional<std::size_t> hostMemory;
};

struct MosaicReport
{
  /** Lengths are in the volumes' unit. */
  struct Placement
  {
    std::array<double, 3> position;
    /** A standard deviation, relative to the reference. It is empty where the overlaps cannot decide. */
    std::array<std::optional<double>, 3> uncertainty;
    /** What was added to the tile's values. */
    double valueOffset;
  };

  std::vector<Placement> tiles;
  /** The tile that kept its position: the first, unless another is tied to more of the rest. */
  std::size_t reference = 0;
  std::array<std::size_t, 3> size{};
  std::vector<std::string> warnings;
};

/** Joins the volumes of a tiled scan, as `lamino stitch` does. */
MosaicReport StitchFiles(const MosaicOptions & options, const ProgressCallback & progress = {});

} // namespace lamino
#pragma GCC visibility pop
