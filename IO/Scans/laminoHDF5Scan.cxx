// Reads what an HDF5 file says about its frames.
#include "laminoDataExchange.h"
#include "laminoError.h"
#include "laminoHDF5Frames.h"
#include "laminoHDF5Instrument.h"
#include "laminoHDF5Storage.h"

#include <fmt/format.h>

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

std::vector<int> ReadKeys(const HDF5Object & file, const Path & keyPath, std::size_t frames)
{
  std::vector<int> keys(frames, Projection);
  std::vector<Path> names{ keyPath };
  if (const Path control = keyPath.parent_path() / "image_key_control";
      keyPath.filename() == "image_key" && file.Has(control))
    names.push_back(control);
  for (const Path & name : names)
  {
    const HDF5Object dataset = file.OpenDataset(name);
    const std::vector<double> values = ReadNumbers(dataset);
    if (values.size() != frames)
      Fail(fmt::format("{} has {} keys for {} frames.", dataset.GetDescription(), values.size(), frames));
    for (std::size_t frame = 0; frame < frames; ++frame)
    {
      const double key = values[frame];
      if (!(key >= double{ Alignment } && key <= double{ Ignored }) || key != std::round(key))
        Fail(fmt::format("{} gives frame {} the key {}, but keys are -1 to 3.", dataset.GetDescription(), frame, key));
      if (keys[frame] == Projection || key == double{ Ignored })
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
  Tolerate(contents.notes, "All flats count as one set.", [&] {
    const auto flatAngles = beside(exchange::FlatAngles);
    if (const auto angles = flatAngles ? beside(exchange::Angles) : std::nullopt)
      contents.flats = SplitByAngle(frames, ReadNumbers(*flatAngles), ReadNumbers(*angles));
  });
}

} // namespace

ScanContents OpenHDF5Scan(const ScanOptions & options)
{
  const auto file = HDF5Object::OpenFile(options.path);
  const Path data = Path("/") / (options.dataPath.empty() ? FindFrames(file) : options.dataPath);
  ScanContents contents;
  contents.views = Frames::All(OpenHDF5Frames(file.OpenDataset(data)));

  const std::string keys = options.keyPath.empty() ? FindKeys(file, data) : options.keyPath;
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
    contents.readAngles = [file, angles, views = contents.views] {
      return ReadAngles(file.OpenDataset(angles), views);
    };
  // The frames may be named by their link in an NXdata, while the keys are in the detector that describes them.
  const Path keyed = Path(keys).parent_path() / "data";
  const HDF5ScanParts parts{ file, options.keyPath.empty() && keyed.is_absolute() && file.Has(keyed) ? keyed : data,
                             options, contents };
  AddInstrument(parts);
  AddAcquisitionLog(parts);
  contents.listOtherFiles = [file, names = std::array{ keys, angles }] {
    std::vector<Path> files;
    for (const std::string & name : names)
      if (file.Has(name))
        AddFilesOf(file.OpenDataset(name), files);
    return files;
  };
  return contents;
}

} // namespace lamino
