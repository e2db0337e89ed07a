#include "Commands.h"
#include "Config.h"
#include "laminoReports.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct InfoArguments
{
  ScanOptions scan;
  bool json = false;
  bool record = false;
};

void Print(const Json & found)
{
  const auto number = [](const Json & value) { return fmt::format("{:.7g}", value.get<double>()); };
  fmt::print("Format:   {}\n", found["format"].get<std::string>());
  fmt::print("Frames:   {} views, {} flats{}, {} darks, {} ignored\n", number(found["views"]), number(found["flats"]),
             found["flat_sets"] > 1 ? " in " + number(found["flat_sets"]) + " sets" : "", number(found["darks"]),
             number(found["ignored"]));
  const std::string height = found["pixel_height"] != found["pixel_size"] ? " x " + number(found["pixel_height"]) : "";
  fmt::print("Detector: {} x {} pixels of {}, {}\n", number(found["width"]), number(found["height"]),
             found["type"].get<std::string>(),
             found["pixel_size"].is_null() ? "size unknown" : number(found["pixel_size"]) + height + " mm each");
  if (const Json & angles = found["angles"]; !angles.is_null())
    fmt::print("Angles:   {} to {} degrees, in steps of {} on average\n", number(angles["first"]),
               number(angles["last"]), number(angles["step"]));
  for (const auto & [label, key] :
       { std::pair("Views:", "views"), std::pair("Flats:", "flats"), std::pair("Darks:", "darks") })
    if (const Json & levels = found["levels"][key]; !levels.is_null())
      fmt::print("{:<10}{} to {}, mean {}\n", label, number(levels["min"]), number(levels["max"]),
                 number(levels["mean"]));
  for (const Json & note : found["notes"])
    fmt::print("Note:     {}\n", note.get<std::string>());
}

void Run(const InfoArguments & arguments)
{
  if (arguments.record)
    fmt::print("{}", ReadRecord(arguments.scan.path));
  else if (arguments.json)
    fmt::print("{}\n", ToText(Describe(Scan(arguments.scan), SpellOptions)));
  else
    Print(Describe(Scan(arguments.scan), SpellOptions));
}

} // namespace

void AddInfoCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<InfoArguments>();
  CLI::App & command = *app.add_subcommand("info", "Say what a scan holds, and what is suspicious.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->scan));
  AddOptions(command, { { "json", "", "Print it as JSON", "", Bind(arguments->json) },
                        { "record", "", "Print the options that a volume was made with, as TOML", "",
                          Bind(arguments->record) } });
  command.get_option("--record")->excludes("--json");
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
