#pragma once

#include "laminoFrameReader.h"
#include "laminoScanOptions.h"

namespace lamino
{

/** Flats that were taken together. */
struct FlatSet
{
  Frames frames;
  std::size_t viewsBefore = 0;
};

/** What a file, folder or pattern holds, before any option changes it. */
struct ScanContents
{
  std::string format;
  Frames views;
  std::vector<FlatSet> flats;
  Frames darks;
  std::size_t ignoredFrames = 0;
  /** Empty if there are none. They are only read on demand, so that other angles can replace damaged ones. */
  std::function<StatedAngles()> readAngles;
  /** Optional. The files that hold angles and keys. */
  std::function<std::vector<std::filesystem::path>()> listOtherFiles;
  /** Of columns and rows, in millimetres. */
  std::optional<std::array<double, 2>> pixelSize;
  /** Describes a gap in the numbering of the views. */
  std::string gap;
  /** Anything suspicious, in whole sentences. */
  std::vector<std::string> notes;
};

/** A Data Exchange, NXtomo or other HDF5 file. */
ScanContents OpenHDF5Scan(const ScanOptions & options);

/** Any form of scan. Flats and darks that the options name replace its own. */
ScanContents OpenScanContents(const ScanOptions & options);

} // namespace lamino
