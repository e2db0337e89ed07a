#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "Summary.h"
#include "laminoArithmetic.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace lamino::app
{
namespace
{

struct Arguments
{
  ScanOptions scan;
  CorrectionOptions corrections;
  AxisOptions axis;
  std::string device;
  bool json = false;
};

void Run(const Arguments & arguments)
{
  ProgressBar progress(false);
  CorrectedScan views(arguments.scan, arguments.corrections);
  const Alignment found = AlignScan(views, arguments.axis, Device::Open(arguments.device), std::ref(progress));
  progress.Erase();
  PrintWarnings(views.GetWarnings());
  nlohmann::ordered_json json;
  for (const auto & [key, estimate] :
       { std::pair("center", found.center), std::pair("tilt", found.tilt), std::pair("roll", found.roll) })
  {
    const bool isAngle = std::string_view(key) != "center";
    const auto show = [&](double value) { return isAngle ? ToRoundDegrees(value) : value; };
    json[key] = show(estimate.value);
    json[key + std::string("_uncertainty")] =
      estimate.uncertainty ? nlohmann::ordered_json(show(*estimate.uncertainty)) : nullptr;
    if (!arguments.json)
      fmt::print("{:<8}{} {}{}\n", key, Describe(estimate, isAngle ? Radians(1) : 1), isAngle ? "degrees" : "pixels",
                 estimate.uncertainty ? "" : ", as given: this scan cannot show it");
  }
  if (arguments.json)
    fmt::print("{}\n", json.dump(2));
}

} // namespace

void AddAlignCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();
  arguments->axis.align = true;
  CLI::App & command = *app.add_subcommand("align", "Find the centre, tilt and roll, starting from the given ones.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->scan));
  AddOptions(command, ListOptions(arguments->corrections));
  AddOptions(command, ListOptions(arguments->axis));
  AddOptions(command,
             { { "json", "", "Print them as JSON", "", Bind(arguments->json) }, MakeDeviceOption(arguments->device) });
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
