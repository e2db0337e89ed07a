#include "laminoTiffFile.h"
#include "laminoVolumeLayout.h"

namespace lamino
{

SliceOffsets LayOutTiff(const std::filesystem::path & path, const VolumeHeader & header)
{
  const auto & size = header.grid->GetLargestPossibleRegion().GetSize();
  const auto & spacing = header.grid->GetSpacing();
  const auto & origin = header.grid->GetOrigin();
  const TiffLayout layout{ size[0], size[1], 1, sizeof(float), true, true };
  const TiffCalibration calibration{ { spacing[0], spacing[1], spacing[2] },
                                     { origin[0], origin[1], origin[2] },
                                     header.unit == LengthUnit::Millimetre ? "mm" : "pixel" };
  TiffFile file(path, layout, size[2]);
  if (!header.record.empty())
    file.SetSoftware(header.record);
  SliceOffsets offsets(size[2]);
  for (std::uint64_t & offset : offsets)
    offset = file.WritePage(layout, calibration, nullptr);
  return offsets;
}

} // namespace lamino
