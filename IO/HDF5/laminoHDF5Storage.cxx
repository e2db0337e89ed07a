#include "laminoHDF5Storage.h"

#include "laminoError.h"

#include <fmt/format.h>
#include <hdf5.h>

#include <climits>
#include <map>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

using Index = HDF5Object::Index;

HDF5Object GetProperties(const HDF5Object & dataset)
{
  return dataset.Own(H5Dget_create_plist(dataset.GetId()), "read");
}

HDF5Box GetBounds(const HDF5Object & selection, const Index & shape)
{
  if (H5Sget_select_type(selection.GetId()) == H5S_SEL_ALL)
    return { Index(shape.size()), shape };
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  selection.Check(H5Sget_select_bounds(selection.GetId(), first.data(), last.data()), "read");
  HDF5Box box;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
  {
    box.start.push_back(first[axis]);
    // An unlimited selection ends with its dataset.
    box.count.push_back((last[axis] == H5S_UNLIMITED ? shape[axis] : last[axis] + 1) - first[axis]);
  }
  return box;
}

HDF5Object OpenSource(const HDF5Object & dataset, const fs::path & fileName, const std::string & name)
{
  const fs::path owner = dataset.GetFileName();
  // As in HDF5, a file that moved along with its owner is found there.
  const fs::path nearby = fileName.is_absolute() ? fileName.filename() : fileName;
  for (const fs::path & candidate : { fileName == "." ? owner : owner.parent_path() / fileName,
                                      owner.parent_path() / nearby, fs::canonical(owner).parent_path() / nearby })
    if (fs::is_regular_file(candidate))
    {
      if (const auto source = HDF5Object::OpenFile(candidate).FindDataset(name))
        return *source;
      Fail(fmt::format("{} takes data from {} in '{}', which has no such dataset.", dataset.GetDescription(), name,
                       candidate.string()));
    }
  Fail(fmt::format("{} takes data from the file '{}', which is missing.", dataset.GetDescription(), fileName.string()));
}

/** The raw files that hold a dataset's values, if any, with the length that each must have. */
std::vector<std::pair<fs::path, std::uint64_t>> ListRawFiles(const HDF5Object & dataset)
{
  const auto properties = GetProperties(dataset);
  std::uint64_t rest = CountValues(
    { CountValues(dataset.GetShape()), H5Tget_size(dataset.Own(H5Dget_type(dataset.GetId()), "read").GetId()) });
  std::vector<std::pair<fs::path, std::uint64_t>> files;
  for (int index = 0; index < H5Pget_external_count(properties.GetId()) && rest > 0; ++index)
  {
    std::array<char, PATH_MAX + 1> name{};
    off_t offset = 0;
    hsize_t bytes = 0;
    dataset.Check(H5Pget_external(properties.GetId(), index, PATH_MAX, name.data(), &offset, &bytes), "read");
    bytes = std::min<hsize_t>(bytes, rest);
    files.emplace_back(dataset.GetFileName().parent_path() / name.data(), offset + bytes);
    rest -= bytes;
  }
  return files;
}

/** Whether each chunk that meets `box` is stored, given where it starts on the axes before `axis`. */
bool AreChunksWritten(
  const HDF5Object & dataset, const HDF5Box & box, const Index & chunk, Index & start, std::size_t axis)
{
  if (axis == chunk.size())
    return GetChunkBytes(dataset, start) > 0;
  for (start[axis] = box.start[axis] / chunk[axis] * chunk[axis]; start[axis] < box.start[axis] + box.count[axis];
       start[axis] += chunk[axis])
    if (!AreChunksWritten(dataset, box, chunk, start, axis + 1))
      return false;
  return true;
}

bool IsWritten(const HDF5Object & dataset, const HDF5Box & box, std::size_t depth)
{
  const H5D_layout_t layout = H5Pget_layout(GetProperties(dataset).GetId());
  if (layout == H5D_VIRTUAL)
  {
    std::uint64_t mapped = 0;
    for (const VirtualPart & part : GetVirtualParts(dataset, depth))
    {
      VerifyWritten(part.source, part.origin, depth + 1);
      mapped += part.values;
    }
    return mapped >= CountValues(dataset.GetShape());
  }
  for (const auto & [path, bytes] :
       layout == H5D_CONTIGUOUS ? ListRawFiles(dataset) : decltype(ListRawFiles(dataset))())
    if (!fs::is_regular_file(path) || fs::file_size(path) < bytes)
      Fail(fmt::format("{} takes data from the file '{}', which is missing or cut off.", dataset.GetDescription(),
                       path.string()));
  if (layout != H5D_CHUNKED)
    return H5Dget_storage_size(dataset.GetId()) > 0;
  GetFilters(dataset);
  Index start = box.start;
  return AreChunksWritten(dataset, box, GetChunkShape(dataset), start, 0);
}

} // namespace

std::uint64_t CountValues(const Index & shape)
{
  std::uint64_t count = 1;
  for (const std::uint64_t size : shape)
    if (__builtin_mul_overflow(count, size, &count))
      count = UINT64_MAX;
  return count;
}

std::vector<VirtualPart> GetVirtualParts(const HDF5Object & dataset, std::size_t depth)
{
  const HDF5Silence silence;
  const auto properties = GetProperties(dataset);
  std::size_t count = 0;
  if (H5Pget_layout(properties.GetId()) == H5D_VIRTUAL)
    dataset.Check(H5Pget_virtual_count(properties.GetId(), &count), "read");
  if (constexpr std::size_t maxDepth = 4; count > 0 && depth >= maxDepth)
    Fail(fmt::format("{} is virtual more than {} levels deep.", dataset.GetDescription(), maxDepth));

  std::vector<VirtualPart> parts;
  for (std::size_t index = 0; index < count; ++index)
  {
    const auto getName = [&](auto * get) {
      return dataset.GetName([&](char * text, std::size_t size) { return get(properties.GetId(), index, text, size); });
    };
    const auto source = OpenSource(dataset, getName(H5Pget_virtual_filename), getName(H5Pget_virtual_dsetname));
    const Index shape = source.GetShape();
    const auto selection = dataset.Own(H5Pget_virtual_vspace(properties.GetId(), index), "read");
    const auto origin = dataset.Own(H5Pget_virtual_srcspace(properties.GetId(), index), "read");
    VirtualPart part{ source, GetBounds(selection, dataset.GetShape()), GetBounds(origin, shape),
                      static_cast<std::uint64_t>(H5Sget_select_npoints(selection.GetId())) };
    if (part.values > CountValues(part.target.count))
      part.values = std::min(CountValues(part.target.count), CountValues(part.origin.count));
    // HDF5 would pour a whole source of another shape into the target.
    bool fits = H5Sget_select_type(origin.GetId()) == H5S_SEL_ALL ? CountValues(shape) == part.values
                                                                  : CountValues(part.origin.count) >= part.values;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      fits = fits && part.origin.start[axis] + part.origin.count[axis] <= shape[axis];
    if (!fits)
      Fail(fmt::format("{} expects {} to have another shape than ({}). Was the scan aborted?", dataset.GetDescription(),
                       source.GetDescription(), fmt::join(shape, ", ")));
    parts.push_back(std::move(part));
  }
  return parts;
}

void AddFilesOf(const HDF5Object & dataset, std::vector<fs::path> & files, std::size_t depth)
{
  const HDF5Silence silence;
  files.push_back(dataset.GetFileName());
  for (const auto & [path, bytes] : ListRawFiles(dataset))
    files.push_back(path);
  for (const VirtualPart & part : GetVirtualParts(dataset, depth))
    AddFilesOf(part.source, files, depth + 1);
}

Index GetChunkShape(const HDF5Object & dataset)
{
  const HDF5Silence silence;
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  const int rank = H5Pget_chunk(GetProperties(dataset).GetId(), H5S_MAX_RANK, chunk.data());
  return { chunk.begin(), chunk.begin() + std::max(rank, 0) };
}

std::size_t GetChunkBytes(const HDF5Object & dataset, const Index & start)
{
  const HDF5Silence silence;
  hsize_t bytes = 0;
  return H5Dget_chunk_storage_size(dataset.GetId(), std::vector<hsize_t>(start.begin(), start.end()).data(), &bytes) < 0
           ? 0
           : bytes;
}

std::vector<int> GetFilters(const HDF5Object & dataset)
{
  static const std::map<int, std::pair<const char *, const char *>> plugins{
    { 307, { "bzip2", "hdf5-filter-plugin" } },
    { 32000, { "LZF", "hdf5-plugin-lzf" } },
    { 32001, { "Blosc", "hdf5-filter-plugin-blosc-serial" } },
    { 32004, { "LZ4", "hdf5-filter-plugin" } },
    { 32008, { "bitshuffle", "bitshuffle" } },
    { 32013, { "ZFP", "hdf5-filter-plugin-zfp-serial" } },
    { 32015, { "Zstandard", nullptr } },
    { 32026, { "Blosc2", nullptr } }
  };
  const HDF5Silence silence;
  const auto properties = GetProperties(dataset);
  std::vector<int> filters;
  for (int index = 0; index < H5Pget_nfilters(properties.GetId()); ++index)
  {
    const int id = H5Pget_filter2(properties.GetId(), index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    filters.push_back(id);
    if (H5Zfilter_avail(id) > 0)
      continue;
    const auto known = plugins.find(id);
    const auto [name, package] =
      known != plugins.end() ? known->second : decltype(known->second)("an unknown method", nullptr);
    Fail(fmt::format(
      "{} is compressed with {} (filter {}), and HDF5 finds no plugin for that. {}", dataset.GetDescription(), name, id,
      package != nullptr
        ? fmt::format("Install Debian's package {}, or set HDF5_PLUGIN_PATH to the plugin's folder.", package)
        : "Set HDF5_PLUGIN_PATH to the plugin's folder, such as that of Python's package hdf5plugin."));
  }
  return filters;
}

void VerifyWritten(const HDF5Object & dataset, const HDF5Box & box, std::size_t depth)
{
  const HDF5Silence silence;
  if (CountValues(box.count) > 0 && !IsWritten(dataset, box, depth))
    Fail(fmt::format("Parts of {} were never written. Was the scan aborted?", dataset.GetDescription()));
}

std::vector<double> ReadNumbers(const HDF5Object & dataset)
{
  constexpr std::uint64_t maxValues = 1U << 24U;
  const Index shape = dataset.GetShape();
  if (CountValues(shape) > maxValues)
    Fail(fmt::format("{} has the shape ({}), past the limit of {} values.", dataset.GetDescription(),
                     fmt::join(shape, ", "), maxValues));
  VerifyWritten(dataset, { Index(shape.size()), shape });
  std::vector<double> values(CountValues(shape));
  if (!values.empty())
    dataset.Read(typeid(double), Index(shape.size()), shape, values.data());
  return values;
}

} // namespace lamino
