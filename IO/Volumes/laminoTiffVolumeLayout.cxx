#include "laminoTiffWriter.h"
#include "laminoVolumeLayout.h"

namespace lamino
{

static SliceOffsets LayOutTiff(const std::filesystem::path & path, const VolumeHeader & header)
{
  const auto & size = header.grid->GetLargestPossibleRegion().GetSize();
  const TiffLayout layout{ size[0], size[1], 1, PixelType::Of<float>() };
  return PackSlices(WriteTiffHeader(path, { layout, size[2], header.GetCalibration(), header.record }), size);
}

const Registration<VolumeFormat> Format({ ".tif", ".tiff", ".ome.tif", ".ome.tiff" }, { "TIFF", LayOutTiff });

} // namespace lamino
