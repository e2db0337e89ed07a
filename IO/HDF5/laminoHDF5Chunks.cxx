#include "laminoHDF5Chunks.h"

#include "laminoError.h"
#include "laminoHDF5Storage.h"
#include "laminoParallel.h"

#include <fmt/core.h>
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
      for (auto frame = std::lower_bound(frames.begin(), frames.end(), start[0]);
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
    const std::lock_guard lock(mutex);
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
      Fail(fmt::format("Cannot read {}: the data of frame {} are damaged.", GetHeader().name, start[0]));
  }

  HDF5Object m_Dataset;
  HDF5Object::Index m_Shape;
  std::vector<int> m_Filters;
};

} // namespace

FrameReader::Pointer OpenGzipChunks(const FrameReader::Header & header, const HDF5Object & dataset)
{
  if (GetChunkShape(dataset).empty())
    return nullptr;
  const HDF5Silence silence;
  unsigned int options = 0;
  dataset.Check(H5Pget_chunk_opts(dataset.Own(H5Dget_create_plist(dataset.GetId()), "read").GetId(), &options), "read");
  const std::vector<int> filters = GetFilters(dataset);
  const std::vector<std::vector<int>> known{ {}, { H5Z_FILTER_DEFLATE }, { H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE } };
  if (options != 0 || std::find(known.begin(), known.end(), filters) == known.end())
    return nullptr;
  return std::make_shared<GzipChunks>(header, dataset, filters);
}

} // namespace lamino
