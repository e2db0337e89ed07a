#pragma once

#include "laminoCalibration.h"
#include "laminoTiffFile.h"

namespace lamino
{

/** What a TIFF file says besides its pixels. */
struct TiffHeader
{
  TiffLayout layout;
  std::size_t slices;
  Calibration calibration;
  std::string software = {};
  /** The pages per slice. */
  std::size_t channelPages = 1;
  bool isTimeSeries = false;
};

/** Writes a whole file but for its pixels, and gives their offset. The pages follow one another there, as ImageJ's
 * readers assume. It is a BigTIFF if they need that, and an OME-TIFF if its name says so. Failures throw with the bare
 * cause. */
std::uint64_t WriteTiffHeader(const std::filesystem::path & path, const TiffHeader & header);

} // namespace lamino
