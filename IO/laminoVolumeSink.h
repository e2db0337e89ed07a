#pragma once

#include "laminoGeometry.h"
#include "laminoPendingOutput.h"

#include <memory>

namespace lamino
{

/** What a volume's spacing and origin are measured in. */
enum class LengthUnit
{
  Pixel,
  Millimetre
};

/** One file format. It takes a volume's slices in order. */
class VolumeSink
{
public:
  /** What is to be written, and where. */
  struct Target
  {
    const PendingOutput & output;
    /** Its largest region starts at index 0. */
    VolumeImage::Pointer grid;
    LengthUnit unit;
    /** Stored unless it is empty. */
    std::string record = {};
  };

  virtual ~VolumeSink() = default;

  virtual void WriteSlices(std::size_t first, std::size_t count, const float * voxels) = 0;

  /** Throws unless the file is whole. */
  virtual void Finish() = 0;
};

std::unique_ptr<VolumeSink> MakeHDF5Sink(const VolumeSink::Target & target);
std::unique_ptr<VolumeSink> MakeTiffStackSink(const VolumeSink::Target & target);
std::unique_ptr<VolumeSink> MakeTiffFolderSink(const VolumeSink::Target & target);

/** For .nrrd, .mha and .nii. ITK writes them whole, so the volume must fit in memory. */
std::unique_ptr<VolumeSink> MakeItkSink(const VolumeSink::Target & target);

} // namespace lamino
