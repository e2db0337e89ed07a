#include "Commands.h"
#include "Config.h"
#include "laminoScanContents.h"
#include "laminoScanSurvey.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace lamino::app
{
namespace
{

using Json = nlohmann::ordered_json;

struct Arguments
{
  ScanOptions scan;
  bool json = false;
  bool record = false;
};

Json DescribeAngles(const std::vector<double> & radians)
{
  if (radians.empty())
    return nullptr;
  const auto [lowest, highest] = std::minmax_element(radians.begin(), radians.end());
  return { { "count", radians.size() },
           { "first", ToRoundDegrees(radians.front()) },
           { "last", ToRoundDegrees(radians.back()) },
           { "min", ToRoundDegrees(*lowest) },
           { "max", ToRoundDegrees(*highest) },
           { "step", ToRoundDegrees((*highest - *lowest) / std::max(static_cast<double>(radians.size()) - 1, 1.0)) } };
}

Json Describe(const Scan & scan)
{
  ScanSurvey survey(scan);
  std::transform(survey.notes.begin(), survey.notes.end(), survey.notes.begin(), SpellOptions);
  const ScanContents & contents = scan.GetContents();
  const auto size = scan.GetRegion().GetSize();
  const auto levels = [](const ScanSurvey::Levels & found) {
    return std::isnan(found.mean) ? Json()
                                  : Json{ { "min", found.lowest }, { "mean", found.mean }, { "max", found.highest } };
  };
  return {
    { "format", contents.format },
    { "views", size[2] },
    { "flats", scan.GetFlatTimes().size() },
    { "flat_sets", contents.flats.size() },
    { "darks", contents.darks.indices.size() },
    { "ignored", contents.ignoredFrames },
    { "width", size[0] },
    { "height", size[1] },
    { "type", scan.GetPixelType().GetName() },
    { "angles", DescribeAngles(survey.angles) },
    { "pixel_size", scan.GetPixelSize() ? Json(*scan.GetPixelSize()) : Json() },
    { "pixel_height", scan.GetPixelSize() ? Json(scan.GetSpacing()[1]) : Json() },
    { "levels",
      { { "views", levels(survey.views) }, { "flats", levels(survey.flats) }, { "darks", levels(survey.darks) } } },
    { "notes", survey.notes }
  };
}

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

void Run(const Arguments & arguments)
{
  if (arguments.record)
    fmt::print("{}", ReadRecord(arguments.scan.path));
  else if (arguments.json)
    fmt::print("{}\n", Describe(Scan(arguments.scan)).dump(2, ' ', false, Json::error_handler_t::replace));
  else
    Print(Describe(Scan(arguments.scan)));
}

} // namespace

void AddInfoCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();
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
