#include "laminoHDF5Instrument.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoHDF5Frames.h"
#include "laminoText.h"

#include <fmt/core.h>
#include <hdf5.h>
#include <itksys/SystemTools.hxx>

namespace lamino
{
namespace
{

using Path = std::filesystem::path;

/** The path of a member of the detector's group, or empty. */
std::string FindInDetector(const HDF5ScanParts & parts, const std::string & name)
{
  return parts.Find({ name.c_str(), ("instrument/detector/" + name).c_str() });
}

/** The first value, if there is a finite one. */
std::optional<double> FindNumber(const HDF5Object & file, const std::string & name)
{
  const auto number = ParseLeadingNumber(ReadWord(file, name)).first;
  return number && std::isfinite(*number) ? number : std::nullopt;
}

bool IsSet(const HDF5Object & file, const std::string & name)
{
  const std::string word = ReadWord(file, name);
  return word == "1" || word == "true" || word == "yes";
}

/** Some of APS's beamlines leave the camera's binning out of it, which shows in the numbers that it came from. */
double ReadApsPixelSize(const HDF5Object & file, const HDF5Object & resolution)
{
  const double size = ReadLength(resolution, "um");
  const double binning = FindNumber(file, "/measurement/instrument/detector/binning_x").value_or(1);
  const auto sensor = file.FindDataset("/measurement/instrument/detector/pixel_size");
  const auto lens = FindNumber(file, "/measurement/instrument/detection_system/objective/magnification");
  const bool isUnbinned = binning > 1 && sensor && lens && std::abs(ReadLength(*sensor, "um") / *lens / size - 1) < 0.1;
  return isUnbinned ? size * binning : size;
}

/** A pixel's height over its width. */
double FindApsPixelShape(const HDF5Object & file)
{
  for (const std::string name : { "actual_pixel_size_", "binning_" })
  {
    const auto x = FindNumber(file, "/measurement/instrument/detector/" + name + 'x');
    const auto y = FindNumber(file, "/measurement/instrument/detector/" + name + 'y');
    if (x > 0 && y > 0 && x != y)
      return *y / *x;
  }
  return 1;
}

void AddPixelSize(const HDF5ScanParts & parts)
{
  // With optics in between, only the sample's pixel size is the one that counts.
  std::string x = parts.Find({ "sample/x_pixel_size" });
  parts.contents.instrument.isPixelSizeAtSample = !x.empty();
  x = x.empty() ? FindInDetector(parts, "x_pixel_size") : x;
  if (!x.empty())
  {
    const auto y = parts.file.FindDataset(Path(x).parent_path() / "y_pixel_size");
    const double width = ReadLength(parts.file.OpenDataset(x));
    parts.contents.pixelSize = { width, y ? ReadLength(*y) : width };
  }
  else if (const auto resolution = parts.FindDataset({ "/measurement/instrument/detection_system/objective/resolution",
                                                       "/measurement/instrument/detector/actual_pixel_size_x" }))
  {
    const double width = ReadApsPixelSize(parts.file, *resolution);
    parts.contents.pixelSize = { width, width * FindApsPixelShape(parts.file) };
  }
}

/** Adds one of the detector's transformations. A half turn mirrors the two axes that it is not about. */
void AddRotation(const HDF5ScanParts & parts, const std::string & name, Flips & flips)
{
  const HDF5Object dataset = parts.file.OpenDataset(name);
  const std::string type = dataset.GetTextAttribute("transformation_type");
  const std::string stem = Path(name).filename();
  const bool isNamed = stem == "rx" || stem == "ry" || stem == "rz";
  if (type.empty() ? !isNamed : type != "rotation")
    return;
  const double value = FindNumber(parts.file, name).value_or(0);
  const double halfTurns = value / (ParseAngleUnit(GetUnit(dataset)) == AngleUnit::Radian ? Pi : 180);
  const bool isWhole = std::abs(halfTurns - std::round(halfTurns)) < 1e-5;
  if (isWhole && std::fmod(std::round(halfTurns), 2) == 0)
    return;
  const auto vector = dataset.GetNumbersAttribute<3>(
    "vector", { stem == "rx" ? 1.0 : 0, stem == "ry" ? 1.0 : 0, stem == "rz" ? 1.0 : 0 });
  if (!isWhole || std::ranges::count(vector, 0) != 2)
    Fail(fmt::format("{} turns the detector by {:g} degrees, which is no flip.", dataset.GetDescription(),
                     180 * halfTurns));
  const auto isEsrf = StatesEsrfAxes(parts);
  if (!isEsrf && vector[2] != 0)
    Fail(fmt::format("{} turns the detector about z, but the entry does not say whether z is the beam or points up.",
                     dataset.GetDescription()));
  flips.columns = flips.columns != (vector[isEsrf.value_or(false) ? 1 : 0] == 0);
  flips.rows = flips.rows != (vector[isEsrf.value_or(false) ? 2 : 1] == 0);
}

void AddFlips(const HDF5ScanParts & parts)
{
  const std::string x = FindInDetector(parts, "x_flipped");
  const std::string y = FindInDetector(parts, "y_flipped");
  const std::string group = FindInDetector(parts, "transformations");
  if ((x + y + group).empty())
    return;
  Flips flips;
  for (const std::string & name : parts.file.List(group))
    AddRotation(parts, name, flips);
  parts.contents.instrument.flips = { flips.columns || IsSet(parts.file, x), flips.rows || IsSet(parts.file, y) };
}

/** Sources lie at negative distances, and zeros stand for unknown ones. */
std::optional<double> FindDistance(const HDF5Object & file, const std::string & name)
{
  const double value = std::abs(FindNumber(file, name).value_or(0));
  if (value == 0)
    return std::nullopt;
  const HDF5Object dataset = file.OpenDataset(name);
  const auto scale = FindLengthScale(dataset);
  if (!scale)
    Fail(dataset.GetDescription() + " has no known unit of length.");
  return value * *scale;
}

void AddDistances(const HDF5ScanParts & parts)
{
  Instrument & instrument = parts.contents.instrument;
  std::string detector = FindInDetector(parts, "distance");
  detector =
    detector.empty() ? parts.Find({ "/measurement/instrument/sample_motor_stack/detector_distance" }) : detector;
  const std::string source = parts.Find({ "instrument/source/distance" });
  // Without the source's, the others only serve phase retrieval, which asks for what it lacks.
  Tolerate(source.empty() ? parts.contents.notes : parts.contents.warnings, "The distances are not used.", [&] {
    instrument.effectiveDistance = FindDistance(parts.file, parts.Find({ "sample/propagation_distance" }));
    instrument.detectorDistance = FindDistance(parts.file, detector);
    instrument.sourceDistance = FindDistance(parts.file, source);
  });
}

void AddEnergy(const HDF5ScanParts & parts)
{
  const std::string name =
    parts.Find({ "instrument/beam/incident_energy", "beam/incident_energy", "instrument/monochromator/energy",
                 "/measurement/instrument/monochromator/energy" });
  const double value = FindNumber(parts.file, name).value_or(0);
  static const std::map<std::string, double> units{ { "kev", 1 },         { "kiloelectron_volt", 1 },
                                                    { "ev", 1e-3 },       { "electron_volt", 1e-3 },
                                                    { "j", 6.241509e15 }, { "joule", 6.241509e15 } };
  if (value > 0)
    if (const auto unit = units.find(itksys::SystemTools::LowerCase(GetUnit(parts.file.OpenDataset(name))));
        unit != units.end())
      parts.contents.instrument.energy = value * unit->second;
}

void AddAxisHints(const HDF5ScanParts & parts)
{
  Instrument & instrument = parts.contents.instrument;
  instrument.isHalfAcquisition = ReadWord(parts.file, FindInDetector(parts, "field_of_view")) == "half" ||
                                 IsSet(parts.file, FindInDetector(parts, "half_acquisition")) ||
                                 IsSet(parts.file, "/process/acquisition/flip_stitch");
  // ESRF's programs count it from the middle, and NeXus from the first column.
  const double middle = (static_cast<double>(parts.contents.views.reader->GetHeader().size[0]) - 1) / 2;
  for (const char * name : { "estimated_cor_from_motor", "x_rotation_axis_pixel_position" })
    if (const auto value = FindNumber(parts.file, FindInDetector(parts, name));
        value && *value >= -middle && *value <= 2 * middle)
      instrument.axisColumn = *value > middle ? *value : middle + *value;
}

void AddDetectorLimits(const HDF5ScanParts & parts)
{
  Instrument & instrument = parts.contents.instrument;
  if (const auto value = FindNumber(parts.file, FindInDetector(parts, "saturation_value")); value > 0)
    instrument.saturation = value;
  if (const auto dataset = parts.file.FindDataset(FindInDetector(parts, "pixel_mask")))
  {
    const auto mask = OpenHDF5Frames(*dataset);
    const auto & size = parts.contents.views.reader->GetHeader().size;
    if (mask->GetHeader().size != itk::Size<3>{ { size[0], size[1], 1 } })
      Fail(dataset->GetDescription() + " is not one frame of the views' size.");
    instrument.pixelMask = mask;
  }
}

/** At APS, a number can take the place of darks. Their dataset is then empty, or one frame that was never written. */
void AddConstantDark(const HDF5ScanParts & parts)
{
  Frames & darks = parts.contents.darks;
  const std::string mode =
    parts.FindWord({ "/process/acquisition/dark_fields/mode", "/process/acquisition/dark_fields/dark_field_mode" });
  std::vector<std::string> unwritten;
  if (mode == "none" && darks.indices.size() == 1)
    Tolerate(unwritten, "", [&] { darks.reader->VerifyStored(darks.indices); });
  if (!unwritten.empty())
    darks = {};
  const std::string name =
    parts.Find({ "/process/acquisition/dark_fields/value", "/process/acquisition/dark_fields/dark_field_value" });
  const auto value = static_cast<float>(FindNumber(parts.file, name).value_or(0));
  if (!darks.indices.empty() || !(value > 0))
    return;
  const auto & size = parts.contents.views.reader->GetHeader().size;
  darks =
    Frames::All(OpenFramesInMemory({ name, { { size[0], size[1], 1 } }, PixelType::Of<float>(), {} }, [=](void * dark) {
      std::fill_n(static_cast<float *>(dark), size[0] * size[1], value);
    }));
  parts.contents.notes.push_back(fmt::format("The dark is {:g} in every pixel, as {} says.", value, name));
}

} // namespace

void Tolerate(std::vector<std::string> & list, const char * consequence, const std::function<void()> & step)
{
  try
  {
    step();
  }
  catch (const itk::ExceptionObject & error)
  {
    list.push_back(fmt::format("{} {}", consequence, error.GetDescription()));
  }
}

std::optional<bool> StatesEsrfAxes(const HDF5ScanParts & parts)
{
  const HDF5Silence silence;
  const Path name = Path("/") / *parts.data.relative_path().begin();
  const auto entry = parts.file.Own(H5Oopen(parts.file.GetId(), name.c_str(), H5P_DEFAULT), "read");
  if (const std::string system = entry.GetTextAttribute("NeXus_Coordinate_System"); !system.empty())
    return system == "ESRF";
  const auto version = FindNumberAttribute(entry, "version");
  return version ? std::optional(*version < 2) : std::nullopt;
}

void AddInstrument(const HDF5ScanParts & parts)
{
  ScanContents & contents = parts.contents;
  std::vector<std::string> refusals;
  if (parts.options.Heeds(Statement::Flips))
    Tolerate(refusals, "The detector's orientation is unclear.", [&] { AddFlips(parts); });
  if (!refusals.empty())
    Fail(refusals[0] + " Give `ignore` flips to take the frames as stored.");
  if (!parts.options.pixelSize)
    Tolerate(contents.notes, "The pixel size is not used.", [&] { AddPixelSize(parts); });
  if (parts.options.Heeds(Statement::Distances))
    AddDistances(parts);
  Tolerate(contents.notes, "The energy is not used.", [&] { AddEnergy(parts); });
  Tolerate(contents.notes, "The hints about the axis are not used.", [&] { AddAxisHints(parts); });
  Tolerate(contents.warnings, "The detector's faults are not all known.", [&] { AddDetectorLimits(parts); });
  Tolerate(contents.warnings, "The dark's value is not used.", [&] { AddConstantDark(parts); });
}

} // namespace lamino
