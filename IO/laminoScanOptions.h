#pragma once

#include "laminoBeamOptions.h"

namespace lamino
{

/** Which files hold a scan, and which part of it to take. docs/scans.md describes each. */
struct ScanOptions
{
  /** From the first index up to, but without, the second. */
  using Range = std::array<std::size_t, 2>;

  /** An HDF5 file, a TIFF file, folder or pattern, or an image in one of ITK's formats. */
  std::string path;
  /** These take the same forms, and replace the scan's own. `flatsAfter` were taken after the last view. */
  std::string flats;
  std::string flatsAfter;
  std::string darks;
  /** Columns that see only the open beam. Their mean is the flat. */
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

  std::optional<Range> rows;
  std::optional<Range> columns;
  std::size_t viewStep = 1;
};

} // namespace lamino
