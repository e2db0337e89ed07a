#include "laminoHDF5Layout.h"

#include "laminoDataExchange.h"
#include "laminoError.h"

#include <fmt/format.h>
#include <itkMacro.h>

#include <algorithm>

namespace lamino
{
namespace
{

/** The groups of an entry that have frames and keys: its detectors, or else its own members. */
std::vector<std::string> ListKeyedGroups(const HDF5Object & file, const std::string & entry, int depth)
{
  std::vector<std::string> found;
  for (const std::string & group : file.List(entry))
    if (depth > 0)
      for (const std::string & inner : ListKeyedGroups(file, group, depth - 1))
        found.push_back(inner);
    else if (file.Has(group + "/data") && (file.Has(group + "/image_key") || file.Has(group + "/image_key_control")))
      found.push_back(group);
  return found;
}

/** Diamond gives keys to every recording, also to those that are no images. */
bool HoldsFrames(const HDF5Object & file, const std::string & group)
{
  try
  {
    return file.OpenDataset(group + "/data").GetShape().size() == 3;
  }
  catch (const itk::ExceptionObject &)
  {
    return false;
  }
}

} // namespace

std::string FindFrames(const HDF5Object & file)
{
  if (file.Has(exchange::Data))
    return exchange::Data;
  std::vector<std::string> found;
  for (const std::string & entry : file.List("/"))
    // A subentry's detector, the entry's detector, or its NXdata.
    for (const int depth : { 2, 1, 0 })
      if (const auto groups = ListKeyedGroups(file, entry, depth); !groups.empty())
      {
        const std::size_t before = found.size();
        for (const std::string & group : groups)
          if (HoldsFrames(file, group))
            found.push_back(group + "/data");
        if (found.size() == before)
          found.push_back(groups[0] + "/data");
        break;
      }
  // Links give one scan several names.
  if (!found.empty() && std::ranges::all_of(found, [&](const auto & name) {
        return file.OpenDataset(name).IsSameAs(file.OpenDataset(found[0]));
      }))
    found.resize(1);
  // Where areaDetector writes plain frames.
  if (constexpr const char * plain = "/entry/data/data"; found.empty() && file.Has(plain))
    return plain;
  if (found.size() > 1)
    Fail(fmt::format("{} holds several scans. Choose one with `data-path`: {}.", file.GetDescription(),
                     fmt::join(found, ", ")));
  if (found.empty())
    Fail(fmt::format("{} has no projections in {} or in an NXtomo entry. Name their dataset with `data-path`.",
                     file.GetDescription(), exchange::Data));
  return found[0];
}

std::string FindNear(const HDF5Object & file,
                     const std::filesystem::path & data,
                     const std::vector<const char *> & names)
{
  std::filesystem::path group = data;
  do
  {
    group = group.parent_path();
    for (const char * name : names)
      if (file.Has(group / name))
        return group / name;
  } while (group.parent_path().has_relative_path());
  return {};
}

std::string FindKeys(const HDF5Object & file, const std::filesystem::path & data)
{
  std::string keys = FindNear(file, data, { "image_key", "image_key_control", "instrument/detector/image_key" });
  // An NXdata may link to a detector's frames, and not to its keys.
  const std::string entry = '/' + data.relative_path().begin()->string();
  for (const std::string & group : ListKeyedGroups(file, entry, 1))
    if (keys.empty() && HoldsFrames(file, group) && file.OpenDataset(data).IsSameAs(file.OpenDataset(group + "/data")))
      keys = FindNear(file, group + "/data", { "image_key", "image_key_control" });
  return keys;
}

} // namespace lamino
