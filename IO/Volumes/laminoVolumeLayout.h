#pragma once

#include "laminoCalibration.h"
#include "laminoGeometry.h"

#include <filesystem>

namespace lamino
{

/** What a volume's spacing and origin are measured in. */
enum class LengthUnit
{
  Pixel,
  Millimetre
};

/** What a volume's file says besides its voxels. */
struct VolumeHeader
{
  /** Its largest region starts at index 0. */
  VolumeImage::Pointer grid;
  LengthUnit unit;
  /** Stored unless it is empty. */
  std::string record = {};

  Calibration GetCalibration() const
  {
    Calibration calibration;
    std::copy_n(grid->GetSpacing().begin(), 3, calibration.spacing.begin());
    std::copy_n(grid->GetOrigin().begin(), 3, calibration.origin.begin());
    grid->GetDirection().GetVnlMatrix().copy_out(calibration.direction.data());
    calibration.unit = unit == LengthUnit::Millimetre ? "mm" : Calibration::NoUnit;
    return calibration;
  }
};

/** Where each slice's packed floats belong in a file. */
using SliceOffsets = std::vector<std::uint64_t>;

// Each writes a whole file but for its voxels, which any thread or process can then fill in. Failures throw with the
// bare cause.
SliceOffsets LayOutHDF5(const std::filesystem::path & path, const VolumeHeader & header);
SliceOffsets LayOutTiff(const std::filesystem::path & path, const VolumeHeader & header);
SliceOffsets LayOutNrrd(const std::filesystem::path & path, const VolumeHeader & header);
SliceOffsets LayOutMetaImage(const std::filesystem::path & path, const VolumeHeader & header);
SliceOffsets LayOutNifti(const std::filesystem::path & path, const VolumeHeader & header);

/** For slices that follow one another from `offset` on. */
inline SliceOffsets PackSlices(std::uint64_t offset, const itk::Size<3> & size)
{
  SliceOffsets offsets(size[2]);
  for (std::size_t slice = 0; slice < size[2]; ++slice)
    offsets[slice] = offset + slice * size[0] * size[1] * sizeof(float);
  return offsets;
}

} // namespace lamino
