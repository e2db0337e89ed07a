#include "laminoScanContents.h"

#include "laminoDataExchange.h"
#include "laminoError.h"
#include "laminoFileNames.h"
#include "laminoFrameEdits.h"
#include "laminoHDF5Frames.h"
#include "laminoLoan.h"

#include <fmt/core.h>
#include <itksys/SystemTools.hxx>

#include <set>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

bool IsHDF5(const std::string & path)
{
  static const std::set<std::string> extensions{ ".h5", ".hdf5", ".hdf", ".nx", ".nxs" };
  return !fs::is_directory(path) && (extensions.contains(GetExtension(path)) || HDF5Object::IsFile(path));
}

bool HasVisibleFiles(const fs::path & folder)
{
  return std::any_of(fs::directory_iterator(folder), fs::directory_iterator(),
                     [](const auto & entry) { return entry.path().filename().string()[0] != '.'; });
}

/** The subfolder that has one of `names` in any letter case, or empty. */
std::string FindSubfolder(const std::string & folder, const std::set<std::string> & names)
{
  std::string found;
  if (fs::is_directory(folder))
    for (const auto & entry : fs::directory_iterator(folder))
      if (names.contains(itksys::SystemTools::LowerCase(entry.path().filename())) && entry.is_directory() &&
          HasVisibleFiles(entry))
      {
        if (!found.empty())
          Fail(fmt::format(
            "Both '{}' and '{}' may hold the same part of the scan. Name the views, flats and darks each by itself.",
            found, entry.path().string()));
        found = entry.path();
      }
  return found;
}

/** Another scan gives its own flats or darks, and anything else all its frames. */
Frames OpenReferences(const std::string & path,
                      bool areFlats,
                      const ScanOptions & scan,
                      std::vector<std::string> & notes)
{
  ScanOptions options;
  options.path = path;
  options.ignored = scan.ignored;
  options.assumedFlips = scan.assumedFlips;
  if (IsHDF5(path))
  {
    const auto file = HDF5Object::OpenFile(path);
    const char * own = areFlats ? exchange::Flats : exchange::Darks;
    if (file.Has(scan.dataPath))
      options.dataPath = scan.dataPath;
    else if (!file.Has(exchange::Data) && file.Has(own))
      return Frames::All(OpenMirroredFrames(OpenHDF5Frames(file.OpenDataset(own)), scan.assumedFlips));
    options.keyPath = file.Has(scan.keyPath) ? scan.keyPath : "";
  }
  const ScanContents contents = OpenScanContents(options);
  if (!contents.gap.empty())
    notes.push_back(contents.gap);
  const bool isSorted = !contents.flats.empty() || !contents.darks.indices.empty();
  Frames frames = !isSorted ? contents.views : (areFlats ? Frames() : contents.darks);
  for (const FlatSet & set : areFlats ? contents.flats : std::vector<FlatSet>())
  {
    frames.reader = set.frames.reader;
    frames.log = set.frames.log;
    frames.indices.insert(frames.indices.end(), set.frames.indices.begin(), set.frames.indices.end());
  }
  if (frames.indices.empty())
    Fail(fmt::format("'{}' holds no {}.", path, areFlats ? "flats" : "darks"));
  if (!isSorted && contents.readAngles)
    notes.push_back(fmt::format("All frames of {} count as {}, although they have angles as views do.",
                                frames.reader->GetHeader().name, areFlats ? "flats" : "darks"));
  return frames;
}

void TakeRowsAsFrames(ScanContents & contents)
{
  if (contents.views.indices.size() != 1)
    Fail(fmt::format("{} has {} frames, but a sinogram is one image.", contents.views.reader->GetHeader().name,
                     contents.views.indices.size()));
  const auto convert = [](Frames & frames) {
    if (!frames.indices.empty())
      frames = Frames::All(OpenRowsAsFrames(frames));
  };
  contents.instrument.pixelMask = nullptr;
  contents.instrument.stage = {};
  convert(contents.views);
  convert(contents.darks);
  for (FlatSet & set : contents.flats)
  {
    convert(set.frames);
    set.viewsBefore *= contents.views.indices.size();
  }
  if (contents.pixelSize)
    contents.pixelSize->back() = contents.pixelSize->front();
}

void UndoFlips(ScanContents & contents, Flips flips)
{
  for (auto * reader : { &contents.views.reader, &contents.darks.reader, &contents.instrument.pixelMask })
    *reader = OpenMirroredFrames(*reader, flips);
  for (FlatSet & set : contents.flats)
    set.frames.reader = OpenMirroredFrames(set.frames.reader, flips);
  if (flips.columns || flips.rows)
    contents.notes.push_back(fmt::format("The frames are stored with their {}{}{} in reverse, and are mirrored back.",
                                         flips.columns ? "columns" : "", flips.columns && flips.rows ? " and " : "",
                                         flips.rows ? "rows" : ""));
}

/** Just the frames that a file, a pattern or the top of a folder holds. */
ScanContents OpenFrames(const ScanOptions & options)
{
  const std::string & path = options.path;
  if (const auto loan = Loan::Find(path); loan && loan->frames)
  {
    ScanContents contents;
    contents.format = "array";
    contents.views = Frames::All(loan->frames);
    if (const auto & [spacing, origin, direction, unit] = loan->calibration; unit == "mm")
      contents.pixelSize = { spacing[0], spacing[1] };
    return contents;
  }
  const bool isPattern = !fs::exists(path) && path.find_first_of("*?[{") != std::string::npos;
  if (!isPattern && !fs::exists(path))
    throw FileError(fmt::format("Cannot read '{}': No such file or folder.", path), ENOENT);
  if (!isPattern && IsHDF5(path))
    return OpenHDF5Scan(options);
  if (!(options.dataPath + options.anglesPath + options.keyPath).empty())
    Fail(fmt::format("`data-path`, `angles-path` and `key-path` name datasets, but '{}' is no HDF5 file.", path));
  const bool isSeries = isPattern || fs::is_directory(path);
  return isSeries || HasTiffName(path) ? OpenTiffScan(path, isSeries) : OpenItkScan(path);
}

} // namespace

ScanContents OpenScanContents(const ScanOptions & options)
{
  ScanOptions parts = options;
  if (const std::string views = FindSubfolder(options.path, { "radios", "tomo", "projections" }); !views.empty())
  {
    parts.path = views;
    if (options.flats.empty())
    {
      parts.flats = FindSubfolder(options.path, { "flats", "flat" });
      parts.flatsAfter = options.flatsAfter.empty() ? FindSubfolder(options.path, { "flats2" }) : options.flatsAfter;
    }
    parts.darks = options.darks.empty() ? FindSubfolder(options.path, { "darks", "dark" }) : options.darks;
  }
  ScanContents contents = OpenFrames(parts);
  // Flats and darks from other files come from the same detector.
  parts.assumedFlips = contents.instrument.flips.value_or(options.assumedFlips);
  UndoFlips(contents, parts.assumedFlips);
  if (!parts.flats.empty())
    contents.flats = { { OpenReferences(parts.flats, true, parts, contents.notes), 0 } };
  if (!parts.flatsAfter.empty())
  {
    const std::size_t views = contents.views.indices.size();
    if (!contents.flats.empty() && contents.flats.back().viewsBefore == views)
      contents.flats.pop_back();
    contents.flats.push_back({ OpenReferences(parts.flatsAfter, true, parts, contents.notes), views });
  }
  if (!parts.darks.empty())
    contents.darks = OpenReferences(parts.darks, false, parts, contents.notes);
  if (options.sinogram)
    TakeRowsAsFrames(contents);
  return contents;
}

} // namespace lamino
