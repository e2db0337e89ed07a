#include "laminoItkFrames.h"

#include "laminoCutOffFiles.h"
#include "laminoError.h"

#include <fmt/core.h>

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
    const auto & window = request.window;
    for (std::size_t slot = 0; slot < request.frames.size(); ++slot)
      ReadWholeRows(request, slot, [&](void * rows) {
        m_Image.ReadRows(request.frames[slot], window.GetIndex(1), window.GetSize(1), rows);
      });
  }

private:
  ImageFile m_Image;
};

} // namespace

FrameReader::Pointer OpenItkFrames(const ImageFile & image)
{
  const std::string fileName = image.GetFileName();
  if (image.GetChannels() > 1)
    Fail(fmt::format("'{}' has {} channels, but a scan has one value per pixel.", fileName, image.GetChannels()));
  const auto size = image.GetSize();
  const FrameReader::Header header{
    "'" + fileName + "'", { { size[0], size[1], size[2] } }, image.GetComponentType(), { fileName }
  };
  if (const auto offset = FindPlainPixels(fileName, image.GetBytes()))
    return OpenRawFrames(header, *offset);
  if (image.CanReadRows())
    return std::make_shared<StreamedFrames>(header, image);
  return OpenFramesInMemory(header, [image](void * pixels) { image.Read(pixels); });
}

} // namespace lamino
