#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "Summary.h"
#include "laminoMosaicOptions.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace lamino::app
{
namespace
{

struct Arguments
{
  MosaicOptions options;
  bool json = false;
  bool quiet = false;
};

void PrintJson(const MosaicReport & report)
{
  nlohmann::ordered_json json;
  for (const auto & tile : report.tiles)
  {
    json["positions"].push_back(tile.position);
    auto & uncertainties = json["uncertainties"].emplace_back();
    for (const auto & uncertainty : tile.uncertainty)
      uncertainties.push_back(uncertainty ? nlohmann::ordered_json(*uncertainty) : nullptr);
    json["value_offsets"].push_back(tile.valueOffset);
  }
  json["reference"] = report.reference;
  json["size"] = report.size;
  json["warnings"] = nlohmann::ordered_json::array();
  for (const std::string & warning : report.warnings)
    json["warnings"].push_back(SpellOptions(warning));
  fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

void PrintTable(const MosaicOptions & options, const MosaicReport & report)
{
  for (std::size_t index = 0; index < report.tiles.size(); ++index)
  {
    const auto & tile = report.tiles[index];
    std::array<std::string, 3> parts;
    for (std::size_t axis = 0; axis < 3; ++axis)
      parts[axis] = fmt::format("{} {:.6g}", "xyz"[axis], tile.position[axis]) +
                    (index == report.reference ? ""
                     : tile.uncertainty[axis]  ? fmt::format(" +- {:.1g}", *tile.uncertainty[axis])
                                               : " (undecided)");
    fmt::print("{}: {}, values {:+.3g}\n", options.volumes[index], fmt::join(parts, ", "), tile.valueOffset);
  }
}

void Run(const Arguments & arguments)
{
  ProgressBar progress(arguments.quiet);
  const MosaicReport report = StitchFiles(arguments.options, std::ref(progress));
  progress.Erase();
  PrintWarnings(report.warnings);
  if (arguments.json)
    PrintJson(report);
  else if (!arguments.quiet)
  {
    PrintTable(arguments.options, report);
    fmt::print("Wrote {}: {} voxels in {:.1f} s\n", arguments.options.output, fmt::join(report.size, " x "),
               progress.GetElapsedSeconds());
  }
}

} // namespace

void AddStitchCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();
  CLI::App & command = *app.add_subcommand("stitch", "Join the volumes of a tiled scan.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->options));
  AddOptions(command, { { "json", "", "Print the positions as JSON", "", Bind(arguments->json) },
                        MakeQuietOption(arguments->quiet) });
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
