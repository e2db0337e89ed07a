#include "laminoError.h"
#include "laminoImageFile.h"
#include "laminoScanContents.h"
#include "laminoTextHeader.h"

#include <fmt/core.h>

#include <mutex>
#include <set>

namespace lamino
{
namespace
{

class StreamedFrames : public FrameReader
{
public:
  StreamedFrames(Header header, ImageFile image)
    : FrameReader(std::move(header))
    , m_Image(std::move(image))
  {}

  void Read(const Request & request) const override
  {
    // ITK's reader holds the region as its state.
    const std::scoped_lock lock(m_Mutex);
    const auto & window = request.window;
    for (std::size_t slot = 0; slot < request.frames.size(); ++slot)
      ReadWholeRows(request, slot, [&](void * rows) {
        m_Image.ReadRows(request.frames[slot], window.GetIndex(1), window.GetSize(1), rows);
      });
  }

private:
  ImageFile m_Image;
  mutable std::mutex m_Mutex;
};

/** The spacing of columns and rows in millimetres, unless it is just the default of 1. */
std::optional<std::array<double, 2>> FindPixelSize(const ImageFile & image)
{
  // Pictures have the resolution of a screen or a printer, and MRC files rarely mean their angstroms.
  static const std::set<std::string> doubtful{ "BMP", "JPEG", "MRC", "PNG", "TIFF" };
  const auto & [spacing, origin, direction, unit] = image.GetCalibration();
  const auto scale = FindUnitRatio(unit, "mm");
  // ITK labels the default spacing of any NIfTI image as millimetres.
  const bool isDefault = spacing[0] == 1 && spacing[1] == 1 && (unit.empty() || image.GetFormatName() == "Nifti");
  if (!scale || isDefault || doubtful.contains(image.GetFormatName()))
    return std::nullopt;
  return std::array{ spacing[0] * *scale, spacing[1] * *scale };
}

FrameReader::Pointer OpenItkFrames(const ImageFile & image)
{
  const std::string fileName = image.GetFileName();
  if (image.GetChannels() > 1)
    Fail(fmt::format("'{}' has {} channels, but a scan has one value per pixel.", fileName, image.GetChannels()));
  const auto size = image.GetSize();
  const FrameReader::Header header{
    "'" + fileName + "'", { { size[0], size[1], size[2] } }, image.GetComponentType(), image.ListFiles()
  };
  if (const TextHeader text(fileName); text.IsFollowedByPlainPixels(image.GetBytes()))
    return OpenRawFrames(header, text.length);
  if (image.CanReadRows())
    return std::make_shared<StreamedFrames>(header, image);
  return OpenFramesInMemory(header, [image](void * pixels) { image.Read(pixels); });
}

} // namespace

ScanContents OpenItkScan(const std::string & path)
{
  const ImageFile image(path);
  ScanContents contents;
  contents.format = image.GetFormatName();
  contents.views = Frames::All(OpenItkFrames(image));
  contents.pixelSize = FindPixelSize(image);
  return contents;
}

} // namespace lamino
