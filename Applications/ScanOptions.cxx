#include "ScanOptions.h"

#include "Lists.h"

namespace lamino::app
{
namespace
{

template <typename TNumber>
CLI::Option * AddPair(CLI::App & command,
                      const std::string & name,
                      std::optional<std::array<TNumber, 2>> & pair,
                      const char * help)
{
  const auto take = [name, &pair](const std::string & text) {
    const auto numbers = ParseList<TNumber>(name, text, std::is_integral_v<TNumber> ? "an index" : "a number");
    if (numbers.size() != 2)
      throw CLI::ValidationError(name, fmt::format("'{}' is not two values with a comma between them", text));
    pair = { numbers[0], numbers[1] };
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("A,B");
}

} // namespace

void AddConeOptions(CLI::App & command, BeamOptions & beam)
{
  command
    .add_option("--source-to-axis", beam.sourceToAxis,
                "For a cone or fan beam. In mm with a pixel size, else in pixels.")
    ->type_name("LENGTH");
  command.add_option("--source-to-detector", beam.sourceToDetector, "Likewise")->type_name("LENGTH");
}

void AddTrajectoryOptions(CLI::App & command, AngleOptions & options, BeamOptions & beam)
{
  command.option_defaults()->group("Angles and beam");
  command.add_option("--angles", options.file, "A text file with one angle per line, or a table")->type_name("FILE");
  command.add_option("--angles-column", options.column, "The table's column: a heading, or a number from 1");
  AddPair(command, "--angle-range", options.range, "Even steps, ending one step before END")->type_name("START,END");
  command.add_flag("--endpoint", options.endpoint, "The last view lies at END");
  command.add_flag_callback(
    "--radians", [&] { options.unit = AngleUnit::Radian; }, "The angles are in radians");
  command
    .add_flag_callback(
      "--degrees", [&] { options.unit = AngleUnit::Degree; }, "The angles are in degrees, however few")
    ->excludes("--radians");
  command.add_flag("--reverse-angles", options.reverse, "The stage turns the other way");
  AddConeOptions(command, beam);
  command.add_option("--vectors", beam.vectors, "ASTRA's vectors for each view, in place of all other geometry")
    ->type_name("FILE");
  command
    .add_option_function<std::string>(
      "--vectors-beam", [&](const std::string & name) { beam.vectorsAreCone = name == "cone"; },
      "Default: parallel if the first vectors have a length of 1")
    ->check(CLI::IsMember({ "parallel", "cone" }))
    ->type_name("NAME");
}

void AddScanOptions(CLI::App & command, ScanOptions & options)
{
  command.add_option("scan", options.path, "An HDF5, NeXus or ITK file, or a TIFF file, folder or quoted pattern")
    ->required();
  command.option_defaults()->group("Scan");
  command.add_option("--flats", options.flats, "Flats, in any form that a scan has")->type_name("PATH");
  command.add_option("--flats-after", options.flatsAfter, "Flats from after the last view")->type_name("PATH");
  command.add_option("--darks", options.darks, "Darks")->type_name("PATH");
  AddPair(command, "--air-columns", options.airColumns, "Scale each view to the open beam in columns A to B - 1");
  command.add_option("--data-path", options.dataPath, "The HDF5 dataset of the frames");
  command.add_option("--angles-path", options.anglesPath, "The HDF5 dataset of the angles");
  command.add_option("--key-path", options.keyPath, "The HDF5 dataset of NXtomo's image keys");
  command.add_flag("--sinogram", options.sinogram, "The scan is one image with a row per view");
  command.add_option("--pixel-size", options.pixelSize, "Gives lengths in mm and values per mm")->type_name("MM");
  const auto ignore = [&](const std::string & text) {
    for (const std::string & name : CLI::detail::split(text, ','))
      if (const auto found = GetStatementsByName().find(CLI::detail::trim_copy(name));
          found != GetStatementsByName().end())
        options.ignored.insert(found->second);
      else if (name != "none")
        throw CLI::ValidationError("--ignore", fmt::format("'{}' is not one of {}", name,
                                                           CLI::detail::generate_map(GetStatementsByName(), true)));
  };
  command
    .add_option_function<std::string>(
      "--ignore", ignore,
      "What the files have wrong: exposures, current, flips, translations, distances, pixel-size or levels")
    ->type_name("NAME,...");
  AddPair(command, "--rows", options.rows, "Only rows A to B - 1");
  AddPair(command, "--columns", options.columns, "Only columns A to B - 1");
  AddCount(command, "--view-step", options.viewStep, "Only every Nth view");
  AddTrajectoryOptions(command, options.angles, options.beam);
  command.option_defaults()->group("Options");
}

void AddCorrectionOptions(CLI::App & command, CorrectionOptions & options)
{
  const auto chooseRings = [&](const std::string & name) {
    const auto & methods = GetRingMethodsByName();
    // The bare option gives an empty name, and "rings = true" in a file gives "true".
    if (const auto method = methods.find(name.empty() || name == "true" ? "sort" : name); method != methods.end())
      options.rings = method->second;
    else if (name != "none" && name != "false")
      throw CLI::ValidationError("--rings", fmt::format("'{}' is not sort, mean or none", name));
  };
  command.option_defaults()->group("Corrections");
  command.add_flag("--line-integrals", options.lineIntegrals, "The views are -log of their transmission");
  command.add_flag("--transmission", options.transmission, "The views are divided by their flats already");
  command
    .add_option("--zingers", options.zingerThreshold,
                "Replace specks that are this fraction of the open beam too bright")
    ->type_name("THRESHOLD");
  AddCount(command, "--bin", options.bin, "Average N x N pixels");
  command
    .add_option_function<std::string>("--rings", chooseRings, "Remove rings: sort (the default method), mean or none")
    ->expected(0, 1)
    ->type_name("[METHOD]");
  command.add_option("--paganin", options.deltaOverBeta, "Retrieve the phase")->type_name("DELTA_OVER_BETA");
  command.add_option("--energy", options.energy, "For --paganin (default: the file's)")->type_name("KEV");
  command
    .add_option("--propagation-distance", options.propagationDistance, "Likewise, from the sample to the detector")
    ->type_name("MM");
  command.option_defaults()->group("Options");
}

} // namespace lamino::app
