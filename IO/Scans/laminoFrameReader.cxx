#include "laminoFrameReader.h"

#include "laminoError.h"
#include "laminoHost.h"
#include "laminoParallel.h"

#include <fmt/format.h>

#include <fstream>
#include <mutex>
#include <numeric>

namespace lamino
{
namespace
{

class RawFrames : public FrameReader
{
public:
  RawFrames(Header header, std::uint64_t offset)
    : FrameReader(std::move(header))
    , m_Offset(offset)
  {}

  void Read(const Request & request) const override
  {
    const Header & header = GetHeader();
    const std::size_t rowBytes = header.size[0] * header.type.bytes;
    ParallelFor(request.frames.size(), [&](std::size_t slot) {
      std::ifstream file(header.files[0], std::ios::binary);
      file.seekg(static_cast<std::streamoff>(
        m_Offset + (request.frames[slot] * header.size[1] + request.window.GetIndex(1)) * rowBytes));
      ReadWholeRows(request, slot, [&](void * rows) {
        if (!file.read(static_cast<char *>(rows), static_cast<std::streamsize>(request.window.GetSize(1) * rowBytes)))
          throw FileError(
            fmt::format("Cannot read frame {} of {}: the file is cut off or gone.", request.frames[slot], header.name));
      });
    });
  }

private:
  std::uint64_t m_Offset;
};

class FramesInMemory : public FrameReader
{
public:
  FramesInMemory(Header header, std::function<void(void *)> load)
    : FrameReader(std::move(header))
    , m_Load(std::move(load))
    , m_Frame(itk::Size<2>{ { GetHeader().size[0], GetHeader().size[1] } })
    , m_FrameBytes(m_Frame.GetNumberOfPixels() * GetHeader().type.bytes)
  {
    const auto bytes = static_cast<double>(m_FrameBytes * GetHeader().size[2]);
    if (const double limit = static_cast<double>(GetHostMemory()) / 3; bytes > limit)
      throw OutOfMemory(
        fmt::format("{} can only be read whole, and its {} are past the limit of {}, a third of this machine's "
                    "memory.",
                    GetHeader().name, FormatBytes(bytes), FormatBytes(limit)));
  }

  void Read(const Request & request) const override
  {
    {
      const std::scoped_lock lock(m_Mutex);
      if (!m_Pixels)
      {
        // Left uninitialised, so that a header's false claim costs no time.
        std::unique_ptr<char[]> pixels(new char[m_FrameBytes * GetHeader().size[2]]);
        m_Load(pixels.get());
        m_Pixels = std::move(pixels);
      }
    }
    ParallelFor(request.frames.size(), [&](std::size_t slot) {
      request.Deliver(slot, m_Frame, GetHeader().type, &m_Pixels[request.frames[slot] * m_FrameBytes]);
    });
  }

private:
  std::function<void(void *)> m_Load;
  itk::ImageRegion<2> m_Frame;
  std::size_t m_FrameBytes;
  mutable std::mutex m_Mutex;
  mutable std::unique_ptr<char[]> m_Pixels;
};

} // namespace

FrameReader::FrameReader(Header header)
  : m_Header(std::move(header))
{
  constexpr std::size_t maxSide = 1U << 16U;
  constexpr std::size_t maxPixels = 1U << 28U;
  const auto & size = m_Header.size;
  if (size[0] > maxSide || size[1] > maxSide || size[0] * size[1] > maxPixels || size[2] > MaxFrames)
    Fail(fmt::format("{} has {} frames of {} x {} pixels, past the limit of {} frames, {} pixels per side and {} per "
                     "frame.",
                     m_Header.name, size[2], size[0], size[1], MaxFrames, maxSide, maxPixels));
}

char * FrameReader::Request::GetTarget(std::size_t slot) const
{
  return static_cast<char *>(pixels) + slot * window.GetNumberOfPixels() * type.bytes;
}

void FrameReader::Request::Deliver(std::size_t slot,
                                   const itk::ImageRegion<2> & area,
                                   const PixelType & stored,
                                   const char * block) const
{
  auto shared = area;
  if (!shared.Crop(window))
    return;
  for (auto row = shared.GetIndex(1); row <= shared.GetUpperIndex()[1]; ++row)
  {
    const auto offsetIn = [&](const itk::ImageRegion<2> & array) {
      return (row - array.GetIndex(1)) * array.GetSize(0) + (shared.GetIndex(0) - array.GetIndex(0));
    };
    ConvertPixels(stored, block + offsetIn(area) * stored.bytes, type, GetTarget(slot) + offsetIn(window) * type.bytes,
                  shared.GetSize(0));
  }
}

void FrameReader::ReadWholeRows(const Request & request,
                                std::size_t slot,
                                const std::function<void(void *)> & read) const
{
  const itk::ImageRegion<2> rows({ { 0, request.window.GetIndex(1) } },
                                 { { m_Header.size[0], request.window.GetSize(1) } });
  if (rows == request.window && m_Header.type == request.type)
    return read(request.GetTarget(slot));
  std::vector<char> block(rows.GetNumberOfPixels() * m_Header.type.bytes);
  read(block.data());
  request.Deliver(slot, rows, m_Header.type, block.data());
}

Frames Frames::All(const FrameReader::Pointer & reader)
{
  Frames all{ reader, FrameReader::Indices(reader->GetHeader().size[2]) };
  std::ranges::iota(all.indices, 0);
  return all;
}

FrameReader::Pointer OpenRawFrames(FrameReader::Header header, std::uint64_t offset)
{
  return std::make_shared<RawFrames>(std::move(header), offset);
}

FrameReader::Pointer OpenFramesInMemory(FrameReader::Header header, std::function<void(void *)> load)
{
  header.residentBytes += header.size[0] * header.size[1] * header.size[2] * header.type.bytes;
  return std::make_shared<FramesInMemory>(std::move(header), std::move(load));
}

FrameReader::Pointer OpenRowsAsFrames(const Frames & frames)
{
  auto header = frames.reader->GetHeader();
  const itk::Size<2> frame{ { header.size[0], header.size[1] } };
  header.size = { { frame[0], 1, frame[1] * frames.indices.size() } };
  return OpenFramesInMemory(
    header, [=](void * pixels) { frames.reader->Read({ frames.indices, frame, header.type, pixels }); });
}

void PrepareForFrames(void * memory, std::size_t bytes)
{
  PreferHugePages(memory, bytes);
}

} // namespace lamino
