#pragma once

#include "laminoGeometry.h"

#include <map>
#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

enum class AngleUnit
{
  Degree,
  Radian
};

/** Where a scan's angles come from, if not from its own file, and how to take them. */
struct AngleOptions
{
  /** A text file with one angle per line, or a table. */
  std::string file;
  /** The table's column: a heading, or a number from 1. */
  std::string column;
  /** Even steps from the first value to the second, in `unit`. */
  std::optional<std::array<double, 2>> range;
  /** Whether the last view lies at the range's end, and not a step before it. */
  bool endpoint = false;
  /** Overrides the unit that a file states. With neither, angles are degrees. */
  std::optional<AngleUnit> unit;
  /** For a stage that turns the other way. */
  bool reverse = false;
};

/** What makes a scan other than a parallel beam on a steady circle, with a detector that faces it. */
struct BeamOptions
{
  /** Throws if only one distance is given. */
  std::optional<ConeBeam> GetCone() const;

  /** In millimetres once a pixel size is known, and else in pixels. */
  std::optional<double> sourceToAxis;
  std::optional<double> sourceToDetector;
  /** A text file of ASTRA's vectors. */
  std::string vectors;
  /** The default is that rays have a length of 1, and sources do not lie there. */
  std::optional<bool> vectorsAreCone;
  /** In radians, as Geometry describes them. */
  double detectorPitch = 0;
  double detectorYaw = 0;
  /** A text file with each view's shift, in stored pixels. */
  std::string shifts;
  /** Those that a search gave, for all stored views. They replace that file's and the scan's own. */
  std::vector<Shift> foundShifts;
};

/** Along which axes a detector's frames are stored in reverse. */
struct Flips
{
  bool columns = false;
  bool rows = false;
};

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

  bool Heeds(Statement statement) const { return !ignored.contains(statement); }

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
  /** A column's width, in millimetres. It overrides the file's. */
  std::optional<double> pixelSize;
  /** A row's height, if it differs from that. */
  std::optional<double> pixelHeight;
  std::set<Statement> ignored;
  /** For files that state none, such as a mask for the frames of another. */
  Flips assumedFlips;

  std::optional<Range> rows;
  std::optional<Range> columns;
  std::size_t viewStep = 1;
};

} // namespace lamino
#pragma GCC visibility pop
