#include "laminoHDF5Frames.h"

#include "laminoError.h"
#include "laminoHDF5Storage.h"
#include "laminoParallel.h"
#include "laminoRuns.h"

#include <fmt/format.h>
#include <hdf5.h>
#include <libdeflate.h>

#include <algorithm>
#include <mutex>

namespace lamino
{
namespace
{

/** HDF5's shuffle stores all first bytes, then all second ones, and so on. */
template <typename TWord>
void Unshuffle(const std::vector<char> & planes, std::vector<char> & words)
{
  const std::size_t count = planes.size() / sizeof(TWord);
  const char * __restrict input = planes.data();
  char * __restrict output = words.data();
  for (std::size_t word = 0; word < count; ++word)
    for (std::size_t byte = 0; byte < sizeof(TWord); ++byte)
      output[word * sizeof(TWord) + byte] = input[byte * count + word];
}

class GzipChunks : public FrameReader
{
public:
  GzipChunks(Header header, HDF5Object dataset, std::vector<int> filters)
    : FrameReader(std::move(header))
    , m_Dataset(std::move(dataset))
    , m_Shape(GetChunkShape(m_Dataset))
    , m_Filters(std::move(filters))
  {}

  void Read(const Request & request) const override
  {
    std::vector<HDF5Object::Index> starts;
    const auto getRange = [&](unsigned int axis) {
      const std::uint64_t step = m_Shape[2 - axis];
      return std::pair<std::uint64_t, std::uint64_t>(request.window.GetIndex(axis) / step * step,
                                                     request.window.GetUpperIndex()[axis]);
    };
    const auto [left, right] = getRange(0);
    const auto [top, bottom] = getRange(1);
    for (const std::size_t frame : request.frames)
      if (starts.empty() || frame >= starts.back()[0] + m_Shape[0])
        for (std::uint64_t row = top; row <= bottom; row += m_Shape[1])
          for (std::uint64_t column = left; column <= right; column += m_Shape[2])
            starts.push_back({ frame / m_Shape[0] * m_Shape[0], row, column });

    ParallelFor(starts.size(), [&](std::size_t index) {
      const auto & start = starts[index];
      const std::vector<char> & chunk = Decode(start);
      const itk::ImageRegion<2> area({ { static_cast<long>(start[2]), static_cast<long>(start[1]) } },
                                     { { m_Shape[2], m_Shape[1] } });
      const auto & frames = request.frames;
      for (auto frame = std::ranges::lower_bound(frames, start[0]);
           frame != frames.end() && *frame < start[0] + m_Shape[0]; ++frame)
        request.Deliver(frame - frames.begin(), area, GetHeader().type,
                        &chunk[(*frame - start[0]) * (chunk.size() / m_Shape[0])]);
    });
  }

private:
  /** Gives the mask of the filters that were skipped for this chunk. */
  std::uint32_t Fetch(const HDF5Object::Index & start, std::vector<char> & bytes) const
  {
    // Not every build of HDF5 has a lock of its own.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const HDF5Silence silence;
    bytes.resize(GetChunkBytes(m_Dataset, start));
    Require(!bytes.empty(), start);
    std::uint32_t skipped = 0;
    m_Dataset.Check(H5Dread_chunk(m_Dataset.GetId(), H5P_DEFAULT,
                                  std::vector<hsize_t>(start.begin(), start.end()).data(), &skipped, bytes.data()),
                    "read");
    return skipped;
  }

  /** The result lasts until the thread's next call. */
  const std::vector<char> & Decode(const HDF5Object::Index & start) const
  {
    thread_local std::vector<char> chunk;
    thread_local std::vector<char> decoded;
    thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    const std::size_t wordBytes = GetHeader().type.bytes;
    const std::size_t bytes = CountValues(m_Shape) * wordBytes;
    const std::uint32_t skipped = Fetch(start, chunk);
    for (std::size_t step = m_Filters.size(); step-- > 0;)
    {
      const bool isGzip = m_Filters[step] == H5Z_FILTER_DEFLATE;
      if ((skipped >> step & 1U) != 0 || (!isGzip && wordBytes == 1))
        continue;
      decoded.resize(bytes);
      Require(isGzip ? libdeflate_zlib_decompress(inflater.get(), chunk.data(), chunk.size(), decoded.data(), bytes,
                                                  nullptr) == LIBDEFLATE_SUCCESS
                     : chunk.size() == bytes,
              start);
      if (!isGzip)
        (wordBytes == 2 ? Unshuffle<std::uint16_t>
                        : (wordBytes == 4 ? Unshuffle<std::uint32_t> : Unshuffle<std::uint64_t>))(chunk, decoded);
      chunk.swap(decoded);
    }
    Require(chunk.size() == bytes, start);
    return chunk;
  }

  void Require(bool isSound, const HDF5Object::Index & start) const
  {
    if (!isSound)
      throw FileError(fmt::format("Cannot read {}: the data of frame {} are damaged.", GetHeader().name, start[0]));
  }

  HDF5Object m_Dataset;
  HDF5Object::Index m_Shape;
  std::vector<int> m_Filters;
};

/** Decodes the chunks of a 3D dataset in the machine's byte order on all cores. Null unless the dataset is chunked,
 * with no filters but shuffle and gzip. */
FrameReader::Pointer OpenGzipChunks(const FrameReader::Header & header, const HDF5Object & dataset)
{
  if (GetChunkShape(dataset).empty())
    return nullptr;
  const HDF5Silence silence;
  unsigned int options = 0;
  dataset.Check(H5Pget_chunk_opts(dataset.Own(H5Dget_create_plist(dataset.GetId()), "read").GetId(), &options), "read");
  const std::vector<int> filters = GetFilters(dataset);
  const std::vector<std::vector<int>> known{ {}, { H5Z_FILTER_DEFLATE }, { H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE } };
  if (options != 0 || !std::ranges::contains(known, filters))
    return nullptr;
  return std::make_shared<GzipChunks>(header, dataset, filters);
}

Runs FindConsecutive(const FrameReader::Indices & frames)
{
  return FindRuns(frames.size(), [&](std::size_t slot) { return frames[slot] == frames[slot - 1] + 1; });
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
    for (const auto & [slot, count] : FindConsecutive(frames))
      VerifyWritten(m_Dataset, MakeBox(frames[slot], count, whole));
  }

  void Read(const Request & request) const override
  {
    if (m_Shortcut)
      return m_Shortcut->Read(request);
    for (const auto & [slot, count] : FindConsecutive(request.frames))
    {
      const HDF5Box box = MakeBox(request.frames[slot], count, request.window);
      m_Dataset.Read(*request.type.id, box.start, box.count, request.GetTarget(slot));
    }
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
      const Pointer reader = OpenHDF5Frames(part.source, depth + 1);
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

} // namespace

FrameReader::Pointer OpenHDF5Frames(const HDF5Object & dataset, std::size_t depth)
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
      std::ranges::all_of(parts, [&](const auto & part) { return JoinedFrames::CanJoin(header, part); }))
    return std::make_shared<JoinedFrames>(header, parts, depth);
  return std::make_shared<StoredFrames>(header, dataset);
}

} // namespace lamino
