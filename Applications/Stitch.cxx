#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "Summary.h"
#include "laminoMosaicOptions.h"
#include "laminoReports.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct StitchArguments
{
  MosaicOptions options;
  bool json = false;
  bool quiet = false;
};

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

void Run(const StitchArguments & arguments)
{
  ProgressBar progress(arguments.quiet);
  const MosaicReport report = StitchFiles(arguments.options, std::ref(progress));
  progress.Erase();
  PrintWarnings(report.warnings);
  if (arguments.json)
    fmt::print("{}\n", ToText(Describe(report, SpellOptions)));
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
  const auto arguments = std::make_shared<StitchArguments>();
  CLI::App & command = *app.add_subcommand("stitch", "Join the volumes of a tiled scan.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->options));
  AddOptions(command, { { "json", "", "Print the positions as JSON", "", Bind(arguments->json) },
                        MakeQuietOption(arguments->quiet) });
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
