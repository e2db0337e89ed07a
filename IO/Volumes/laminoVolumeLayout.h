#pragma once

#include "laminoCalibration.h"
#include "laminoRegistry.h"
#include "laminoVolumeWriter.h"

#include <filesystem>

namespace lamino
{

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

/** The grid of a `region` with indices from 0, as every file has them. */
inline VolumeImage::Pointer StartAtZero(const itk::ImageBase<3> & grid, const itk::ImageRegion<3> & region)
{
  auto rebased = VolumeImage::New();
  rebased->CopyInformation(&grid);
  rebased->SetLargestPossibleRegion(region.GetSize());
  rebased->SetOrigin(grid.TransformIndexToPhysicalPoint<double>(region.GetIndex()));
  return rebased;
}

/** Where each slice's packed floats belong in a file. */
using SliceOffsets = std::vector<std::uint64_t>;

/** A format of one file for volumes. */
struct VolumeFormat
{
  /** The name's ending, as GetExtension() gives it. */
  using Key = std::string;

  const char * name;
  /** Writes a whole file but for its voxels, which any thread or process can then fill in. Failures throw with the bare
   * cause. */
  SliceOffsets (*layOut)(const std::filesystem::path & path, const VolumeHeader & header);
  std::size_t maxSide = ~0U;
};

/** For slices that follow one another from `offset` on. */
inline SliceOffsets PackSlices(std::uint64_t offset, const itk::Size<3> & size)
{
  SliceOffsets offsets(size[2]);
  for (std::size_t slice = 0; slice < size[2]; ++slice)
    offsets[slice] = offset + slice * size[0] * size[1] * sizeof(float);
  return offsets;
}

} // namespace lamino
