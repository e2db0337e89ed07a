// Finds the parts of a scan in an HDF5 file. All are looked for around the dataset of frames, which serves Data
// Exchange, NXtomo and their relatives alike.
#include "laminoDataExchange.h"
#include "laminoError.h"
#include "laminoHDF5Frames.h"
#include "laminoHDF5Storage.h"
#include "laminoScanContents.h"
#include "laminoText.h"

#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

#include <map>

namespace lamino
{
namespace
{

using Path = std::filesystem::path;

/** NXtomo's image_key. ESRF's image_key_control adds the alignment frame. */
enum Key
{
  Alignment = -1,
  Projection = 0,
  Flat = 1,
  Dark = 2,
  Ignored = 3
};

HDF5Object Require(const HDF5Object & file, const std::string & name)
{
  const auto dataset = file.FindDataset(name);
  if (!dataset)
    Fail(fmt::format("{} has no dataset {}.", file.GetDescription(), name));
  return *dataset;
}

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
    return Require(file, group + "/data").GetShape().size() == 3;
  }
  catch (const itk::ExceptionObject &)
  {
    return false;
  }
}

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
  if (found.size() > 1)
    Fail(fmt::format("{} holds several scans. Choose one with --data-path: {}.", file.GetDescription(),
                     fmt::join(found, ", ")));
  if (found.empty())
    Fail(fmt::format("{} has no projections in {} or in an NXtomo entry. Name their dataset with --data-path.",
                     file.GetDescription(), exchange::Data));
  return found[0];
}

/** The first of `names` in the group of `data`, or else in a group above it, within its entry. Empty without any. */
std::string FindNear(const HDF5Object & file, const Path & data, const std::vector<const char *> & names)
{
  Path group = data;
  do
  {
    group = group.parent_path();
    for (const char * name : names)
      if (file.Has(group / name))
        return group / name;
  } while (group.parent_path().has_relative_path());
  return {};
}

std::string GetUnit(const HDF5Object & dataset)
{
  const std::string unit = dataset.GetTextAttribute("units");
  return Trim(unit.empty() ? dataset.GetTextAttribute("unit") : unit);
}

std::vector<int> ReadKeys(const HDF5Object & file, const Path & keyPath, std::size_t frames)
{
  std::vector<int> keys(frames, Projection);
  std::vector<Path> names{ keyPath };
  if (const Path control = keyPath.parent_path() / "image_key_control";
      keyPath.filename() == "image_key" && file.Has(control))
    names.push_back(control);
  for (const Path & name : names)
  {
    const HDF5Object dataset = Require(file, name);
    const std::vector<double> values = ReadNumbers(dataset);
    if (values.size() != frames)
      Fail(fmt::format("{} has {} keys for {} frames.", dataset.GetDescription(), values.size(), frames));
    for (std::size_t frame = 0; frame < frames; ++frame)
    {
      const double key = values[frame];
      if (!(key >= Alignment && key <= Ignored) || key != std::round(key))
        Fail(fmt::format("{} gives frame {} the key {}, but keys are -1 to 3.", dataset.GetDescription(), frame, key));
      if (keys[frame] == Projection || key == Ignored)
        keys[frame] = static_cast<int>(key);
    }
  }
  return keys;
}

void SortByKeys(const std::vector<int> & keys, ScanContents & contents)
{
  const auto reader = contents.views.reader;
  auto & views = contents.views.indices;
  views.clear();
  contents.darks.reader = reader;
  for (std::size_t frame = 0; frame < keys.size(); ++frame)
    if (keys[frame] == Projection)
      views.push_back(frame);
    else if (keys[frame] == Dark)
      contents.darks.indices.push_back(frame);
    else if (keys[frame] != Flat)
      ++contents.ignoredFrames;
    else if (!contents.flats.empty() && contents.flats.back().viewsBefore == views.size())
      contents.flats.back().frames.indices.push_back(frame);
    else
      contents.flats.push_back({ { reader, { frame } }, views.size() });
}

/** There may be an angle for each frame, or for each view. */
StatedAngles ReadAngles(const HDF5Object & dataset, const Frames & views)
{
  const std::string unit = GetUnit(dataset);
  StatedAngles angles{ dataset.GetDescription(), ReadNumbers(dataset), ParseAngleUnit(unit) };
  if (!angles.unit && !unit.empty())
    Fail(fmt::format("{} has the unit '{}', but must be in degrees or radians.", angles.name, unit));
  if (angles.values.size() == views.reader->GetHeader().size[2])
  {
    for (std::size_t view = 0; view < views.indices.size(); ++view)
      angles.values[view] = angles.values[views.indices[view]];
    angles.values.resize(views.indices.size());
  }
  return angles;
}

/** Data Exchange tells when its flats were taken only by their angles. They count as one set unless they come in runs
 * at one angle each, from the first view's to the last's. */
std::vector<FlatSet> SplitByAngle(const Frames & flats,
                                  const std::vector<double> & flatAngles,
                                  const std::vector<double> & angles)
{
  std::vector<FlatSet> asOne{ { flats, 0 } };
  if (flatAngles.size() != flats.indices.size() || angles.size() < 2 || angles.front() == angles.back())
    return asOne;
  const auto views = static_cast<double>(angles.size());
  const double step = (angles.back() - angles.front()) / (views - 1);
  std::vector<FlatSet> sets;
  for (std::size_t frame = 0; frame < flatAngles.size(); ++frame)
  {
    const double position = std::fmin(std::fmax(std::round((flatAngles[frame] - angles.front()) / step), 0), views);
    const auto viewsBefore = static_cast<std::size_t>(position == views - 1 ? views : position);
    if (!sets.empty() && viewsBefore < sets.back().viewsBefore)
      return asOne;
    if (sets.empty() || viewsBefore > sets.back().viewsBefore)
      sets.push_back({ { flats.reader, {} }, viewsBefore });
    sets.back().frames.indices.push_back(frame);
  }
  return sets.front().viewsBefore == 0 && sets.back().viewsBefore == angles.size() ? sets : asOne;
}

void AddDataExchangeReferences(const HDF5Object & file, const Path & group, ScanContents & contents)
{
  const auto beside = [&](const char * name) { return file.FindDataset(group / Path(name).filename()); };
  if (const auto darks = beside(exchange::Darks))
    contents.darks = Frames::All(OpenHDF5Frames(*darks));
  const auto flats = beside(exchange::Flats);
  const Frames frames = flats ? Frames::All(OpenHDF5Frames(*flats)) : Frames();
  if (frames.indices.empty())
    return;
  contents.flats = { { frames, 0 } };
  try
  {
    const auto flatAngles = beside(exchange::FlatAngles);
    if (const auto angles = flatAngles ? beside(exchange::Angles) : std::nullopt)
      contents.flats = SplitByAngle(frames, ReadNumbers(*flatAngles), ReadNumbers(*angles));
  }
  catch (const itk::ExceptionObject & error)
  {
    contents.notes.push_back(std::string("All flats count as one set. ") + error.GetDescription());
  }
}

/** In millimetres. */
std::optional<double> ReadLength(const HDF5Object & dataset, std::vector<std::string> & notes)
{
  static const std::map<std::string, double> units{ { "m", 1e3 },           { "meter", 1e3 },   { "metre", 1e3 },
                                                    { "cm", 10 },           { "mm", 1 },        { "millimeter", 1 },
                                                    { "millimetre", 1 },    { "um", 1e-3 },     { "\u00b5m", 1e-3 },
                                                    { "\u03bcm", 1e-3 },    { "micron", 1e-3 }, { "micrometer", 1e-3 },
                                                    { "micrometre", 1e-3 }, { "nm", 1e-6 },     { "nanometer", 1e-6 },
                                                    { "nanometre", 1e-6 } };
  std::string unit = itksys::SystemTools::LowerCase(GetUnit(dataset));
  if (unit.size() > 3 && unit.back() == 's')
    unit.pop_back();
  const std::vector<double> values = ReadNumbers(dataset);
  const auto scale = units.find(unit);
  if (scale != units.end() && !values.empty() && values[0] > 0 && std::isfinite(values[0]))
    return values[0] * scale->second;
  notes.push_back(fmt::format("The pixel size {} is not used, since it {}.", dataset.GetDescription(),
                              scale == units.end() ? "has no known unit of length" : "is no positive number"));
  return std::nullopt;
}

void AddPixelSize(const HDF5Object & file, const Path & data, ScanContents & contents)
{
  // With optics in between, only the sample's pixel size is the one that counts.
  std::string x = FindNear(file, data, { "sample/x_pixel_size" });
  x = x.empty() ? FindNear(file, data, { "x_pixel_size", "instrument/detector/x_pixel_size" }) : x;
  if (x.empty())
    return;
  const auto y = file.FindDataset(Path(x).parent_path() / "y_pixel_size");
  const auto width = ReadLength(Require(file, x), contents.notes);
  if (const auto height = y && width ? ReadLength(*y, contents.notes) : width)
    contents.pixelSize = { *width, *height };
}

} // namespace

ScanContents OpenHDF5Scan(const ScanOptions & options)
{
  const auto file = HDF5Object::OpenFile(options.path);
  const Path data = Path("/") / (options.dataPath.empty() ? FindFrames(file) : options.dataPath);
  ScanContents contents;
  contents.views = Frames::All(OpenHDF5Frames(Require(file, data)));

  const std::string keys =
    options.keyPath.empty()
      ? FindNear(file, data, { "image_key", "image_key_control", "instrument/detector/image_key" })
      : options.keyPath;
  if (keys.empty())
    AddDataExchangeReferences(file, data.parent_path(), contents);
  else
    SortByKeys(ReadKeys(file, keys, contents.views.indices.size()), contents);
  contents.format = !keys.empty() ? "NeXus" : (data == exchange::Data ? "Data Exchange" : "HDF5");

  const std::string angles =
    options.anglesPath.empty()
      ? FindNear(file, data, { "theta", "rotation_angle", "sample/rotation_angle", "data/rotation_angle" })
      : options.anglesPath;
  if (!angles.empty())
    contents.readAngles = [file, angles, views = contents.views] { return ReadAngles(Require(file, angles), views); };
  if (!options.pixelSize)
    AddPixelSize(file, data, contents);
  return contents;
}

} // namespace lamino
