#pragma once

#include "laminoTileMatching.h"

#include <set>

namespace lamino::mosaic
{

/** In voxels, and relative to the reference, which does not move. */
struct Placement
{
  std::vector<Vector> moves;
  std::vector<Matrix> covariances;
  std::size_t reference = 0;
  /** The pairs of tiles with a match that the others contradict. */
  std::set<std::pair<std::size_t, std::size_t>> contradicted;
};

/** A position that is less certain than this counts as undecided. */
constexpr double MaxUncertainty = 0.5;

/** The least moves that fit the matches. What those leave open is as uncertain as `givenUncertainty`. */
Placement PlaceTiles(std::size_t count,
                     std::vector<Match> matches,
                     double givenUncertainty,
                     const ProgressCallback & progress);

} // namespace lamino::mosaic
