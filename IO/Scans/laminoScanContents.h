#pragma once

#include "laminoAngles.h"
#include "laminoFrameReader.h"
#include "laminoSampleStage.h"

namespace lamino
{

/** What a file states about each frame of a stack. */
struct FrameLog
{
  /** One value per frame, or none. Only values of one unit can be compared. */
  struct Readings
  {
    std::vector<double> values;
    std::string unit;
  };

  Readings exposureTimes;
  /** A monitor's counts take the place of both. */
  Readings currents;
};

/** Flats that were taken together. */
struct FlatSet
{
  Frames frames;
  std::size_t viewsBefore = 0;
};

/** What a file states about the instrument. Lengths are in millimetres. */
struct Instrument
{
  /** They are undone in the frames. */
  std::optional<Flips> flips;
  /** Whether the pixel size holds at the sample, and not at the detector. */
  bool isPixelSizeAtSample = false;
  /** From the sample. */
  std::optional<double> sourceDistance;
  std::optional<double> detectorDistance;
  /** That of a parallel beam with the same fringes. */
  std::optional<double> effectiveDistance;
  /** In keV. */
  std::optional<double> energy;
  /** The axis's column by the motors, before any flip is undone. */
  std::optional<double> axisColumn;
  bool isHalfAcquisition = false;
  std::optional<double> saturation;
  FrameReader::Pointer pixelMask;
  SampleStage stage;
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
  Instrument instrument;
  /** In whole sentences: what is worth knowing, and what makes a result doubtful. */
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/** A Data Exchange, NXtomo or other HDF5 file. */
ScanContents OpenHDF5Scan(const ScanOptions & options);

/** All pages of one TIFF file, or of a folder or pattern if `isSeries`, decoded on all cores. Throws for several
 * channels or stacks, and for a page that is cut off, in colour, or of another size or type than most. */
ScanContents OpenTiffScan(const std::string & path, bool isSeries);

/** The slices of a scalar image in one of ITK's formats. Those that cannot be read in parts are held in memory. */
ScanContents OpenItkScan(const std::string & path);

/** Any form of scan. Flats and darks that the options name replace its own. */
ScanContents OpenScanContents(const ScanOptions & options);

} // namespace lamino
