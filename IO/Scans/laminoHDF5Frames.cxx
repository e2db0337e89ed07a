#include "laminoHDF5Frames.h"

#include "laminoError.h"
#include "laminoHDF5Chunks.h"
#include "laminoHDF5Storage.h"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>

namespace lamino
{
namespace
{

FrameReader::Pointer Open(const HDF5Object & dataset, std::size_t depth);

/** Calls visit(first slot, count) for each run of consecutive frames. */
template <typename TVisitor>
void ForEachRun(const FrameReader::Indices & frames, const TVisitor & visit)
{
  for (std::size_t first = 0, end = 1; first < frames.size(); ++end)
    if (end == frames.size() || frames[end] != frames[end - 1] + 1)
    {
      visit(first, end - first);
      first = end;
    }
}

class StoredFrames : public FrameReader
{
public:
  StoredFrames(Header header, HDF5Object dataset)
    : FrameReader(std::move(header))
    , m_Dataset(std::move(dataset))
    , m_Rank(m_Dataset.GetShape().size())
  {
    const HDF5Silence silence;
    const haddr_t offset = H5Dget_offset(m_Dataset.GetId());
    if (!m_Dataset.IsStoredAs(GetHeader().type))
      return;
    if (offset != HADDR_UNDEF)
      m_Shortcut = OpenRawFrames(GetHeader(), offset);
    else if (m_Rank == 3)
      m_Shortcut = OpenGzipChunks(GetHeader(), m_Dataset);
  }

  void VerifyStored(const Indices & frames) const override
  {
    const itk::Size<2> whole{ { GetHeader().size[0], GetHeader().size[1] } };
    ForEachRun(frames, [&](std::size_t slot, std::size_t count) {
      VerifyWritten(m_Dataset, MakeBox(frames[slot], count, whole));
    });
  }

  void Read(const Request & request) const override
  {
    if (m_Shortcut)
      return m_Shortcut->Read(request);
    ForEachRun(request.frames, [&](std::size_t slot, std::size_t count) {
      const HDF5Box box = MakeBox(request.frames[slot], count, request.window);
      m_Dataset.Read(*request.type.id, box.start, box.count, request.GetTarget(slot));
    });
  }

private:
  HDF5Box MakeBox(std::size_t firstFrame, std::size_t frames, const itk::ImageRegion<2> & window) const
  {
    HDF5Box box{ HDF5Object::Index(m_Rank, firstFrame), HDF5Object::Index(m_Rank, frames) };
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      box.start[m_Rank - 1 - axis] = window.GetIndex(axis);
      box.count[m_Rank - 1 - axis] = window.GetSize(axis);
    }
    return box;
  }

  HDF5Object m_Dataset;
  std::size_t m_Rank;
  Pointer m_Shortcut;
};

/** A virtual dataset that strings together whole frames of others. */
class JoinedFrames : public FrameReader
{
public:
  static bool CanJoin(const Header & header, const VirtualPart & part)
  {
    const auto isFrames = [&](const HDF5Object::Index & shape) {
      return (shape.size() == 2 || shape.size() == 3) && shape.back() == header.size[0] &&
             shape[shape.size() - 2] == header.size[1];
    };
    const auto isFull = [&](const HDF5Box & box) {
      return isFrames(box.count) && CountValues(box.count) == part.values;
    };
    return part.target.count.size() == 3 && isFull(part.target) && isFull(part.origin) &&
           isFrames(part.source.GetShape()) && part.source.GetPixelType() == header.type;
  }

  JoinedFrames(Header header, const std::vector<VirtualPart> & parts, std::size_t depth)
    : FrameReader(std::move(header))
    , m_Origins(GetHeader().size[2])
  {
    for (const VirtualPart & part : parts)
    {
      const Pointer reader = Open(part.source, depth + 1);
      const std::size_t first = part.origin.start.size() == 3 ? part.origin.start[0] : 0;
      for (std::size_t frame = 0; frame < part.target.count[0] && part.target.start[0] + frame < m_Origins.size();
           ++frame)
        m_Origins[part.target.start[0] + frame] = { reader, first + frame };
    }
  }

  void VerifyStored(const Indices & frames) const override
  {
    ForEachSource(frames,
                  [](std::size_t /*slot*/, const Frames & source) { source.reader->VerifyStored(source.indices); });
  }

  void Read(const Request & request) const override
  {
    ForEachSource(request.frames, [&](std::size_t slot, const Frames & source) {
      source.reader->Read({ source.indices, request.window, request.type, request.GetTarget(slot) });
    });
  }

private:
  void ForEachSource(const Indices & frames, const std::function<void(std::size_t, const Frames &)> & visit) const
  {
    for (std::size_t slot = 0; slot < frames.size();)
    {
      const std::size_t first = slot;
      Frames source{ m_Origins[frames[slot]].first, {} };
      if (!source.reader)
        Fail(fmt::format("Frame {} of {} has no source. Was the scan aborted?", frames[slot], GetHeader().name));
      for (; slot < frames.size() && m_Origins[frames[slot]].first == source.reader; ++slot)
        source.indices.push_back(m_Origins[frames[slot]].second);
      visit(first, source);
    }
  }

  std::vector<std::pair<Pointer, std::size_t>> m_Origins;
};

FrameReader::Pointer Open(const HDF5Object & dataset, std::size_t depth)
{
  const auto shape = dataset.GetShape();
  if (shape.size() != 2 && shape.size() != 3)
    Fail(fmt::format("{} has the shape ({}), but (frames, rows, columns) is needed.", dataset.GetDescription(),
                     fmt::join(shape, ", ")));
  FrameReader::Header header{ dataset.GetDescription(),
                              { { shape.back(), shape[shape.size() - 2], shape.size() == 3 ? shape[0] : 1 } },
                              dataset.GetPixelType(),
                              {} };
  AddFilesOf(dataset, header.files, depth);
  const auto parts = GetVirtualParts(dataset, depth);
  const auto noteChunks = [&](const HDF5Object & stored) {
    const auto chunk = GetChunkShape(stored);
    header.chunkBytes = std::max(header.chunkBytes, chunk.empty() ? 0 : CountValues(chunk) * header.type.bytes);
    header.chunkFrames = std::max<std::size_t>(header.chunkFrames, chunk.size() == 3 ? chunk[0] : 1);
  };
  noteChunks(dataset);
  for (const VirtualPart & part : parts)
    noteChunks(part.source);
  if (!parts.empty() &&
      std::all_of(parts.begin(), parts.end(), [&](const auto & part) { return JoinedFrames::CanJoin(header, part); }))
    return std::make_shared<JoinedFrames>(header, parts, depth);
  return std::make_shared<StoredFrames>(header, dataset);
}

} // namespace

FrameReader::Pointer OpenHDF5Frames(const HDF5Object & dataset)
{
  return Open(dataset, 0);
}

} // namespace lamino
