#pragma once

#include "laminoBeamOptions.h"
#include "laminoFrameEdits.h"

#include <map>
#include <set>

namespace lamino
{

/** What a scan's files say about it, and may have wrong. */
enum class Statement
{
  Exposures,
  Current,
  Flips,
  Translations,
  Distances,
  PixelSize,
  /** What the pixels' values show about their kind. */
  Levels
};

const std::map<std::string, Statement> & GetStatementsByName();

/** Which files hold a scan, and which part of it to take. docs/scans.md describes each. */
struct ScanOptions
{
  /** From the first index up to, but without, the second. */
  using Range = std::array<std::size_t, 2>;

  bool Heeds(Statement statement) const { return ignored.count(statement) == 0; }

  /** An HDF5 file, a TIFF file, folder or pattern, or an image in one of ITK's formats. */
  std::string path;
  /** These take the same forms, and replace the scan's own. `flatsAfter` were taken after the last view. */
  std::string flats;
  std::string flatsAfter;
  std::string darks;
  /** Columns that see only the open beam. They give each view's flux, and the flat where there is none. */
  std::optional<Range> airColumns;

  /** Datasets in an HDF5 file. */
  std::string dataPath;
  std::string anglesPath;
  std::string keyPath;

  /** The scan is one image with a row per view. */
  bool sinogram = false;
  AngleOptions angles;
  BeamOptions beam;
  /** In millimetres. It overrides the file's. */
  std::optional<double> pixelSize;
  std::set<Statement> ignored;
  /** For files that state none, such as a mask for the frames of another. */
  Flips assumedFlips;

  std::optional<Range> rows;
  std::optional<Range> columns;
  std::size_t viewStep = 1;
};

} // namespace lamino
