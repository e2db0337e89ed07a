#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "Summary.h"
#include "laminoArithmetic.h"
#include "laminoPreview.h"
#include "laminoShiftFile.h"
#include "laminoViewShares.h"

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
  std::string savedShifts;
  std::string preview;
  bool overwrite = false;
};

void Print(const Alignment & found, bool asJson)
{
  nlohmann::ordered_json json;
  const auto add = [&](const std::string & key, const Estimate & estimate, bool isAngle) {
    const auto show = [&](double value) { return isAngle ? ToRoundDegrees(value) : value; };
    json[key] = show(estimate.value);
    json[key + "_uncertainty"] = estimate.uncertainty ? nlohmann::ordered_json(show(*estimate.uncertainty)) : nullptr;
    if (!asJson)
      fmt::print("{:<7} {} {}{}\n", key, Describe(estimate, isAngle ? Radians(1) : 1), isAngle ? "degrees" : "pixels",
                 estimate.uncertainty ? "" : ", as given: this scan cannot show it");
  };
  add("center", found.center, false);
  add("tilt", found.tilt, true);
  add("roll", found.roll, true);
  if (!found.shifts.empty())
  {
    json["shifts_rms"] = GetRms(found.shifts);
    for (const auto & uncertainty : found.shiftUncertainty)
      json["shifts_uncertainty"].push_back(uncertainty ? nlohmann::ordered_json(*uncertainty) : nullptr);
    if (!asJson)
      fmt::print("shifts  {}\n", DescribeMotion(found));
  }
  if (const auto & plane = found.plane)
  {
    add("rotate_x", plane->rotateX, true);
    add("rotate_y", plane->rotateY, true);
    json["height"] = plane->height;
    json["thickness"] = plane->thickness;
    if (!asJson)
      fmt::print("height  {:g} pixels, with layers over {:g}\n", plane->height, plane->thickness);
  }
  if (asJson)
    fmt::print("{}\n", json.dump(2));
}

void Run(const Arguments & arguments)
{
  if (!arguments.axis.motion && !arguments.savedShifts.empty())
    Fail("`save-shifts` needs `motion`.");
  if (!arguments.axis.motion && !arguments.preview.empty())
    Fail("`preview` plots the shifts, and needs `motion`.");
  ProgressBar progress(false);
  ScanOptions scan = arguments.scan;
  // The shifts are those of all views, and the plot needs their angles.
  scan.viewStep = arguments.axis.motion ? 1 : scan.viewStep;
  CorrectedScan views(scan, arguments.corrections);
  for (const std::string & output : { arguments.savedShifts, arguments.preview })
    if (views.GetScan().UsesFile(output))
      Fail(fmt::format("The output '{}' is the scan itself, or a part of it.", output));
  std::optional<PendingOutput> table;
  if (!arguments.savedShifts.empty())
    table.emplace(arguments.savedShifts, arguments.overwrite, 0);
  const auto plot = arguments.preview.empty() ? nullptr : MakeShiftPlot(arguments.preview, arguments.overwrite);

  // The shifts and the plane can still be found where the axis cannot.
  AxisOptions axis = arguments.axis;
  const bool needsTurn = axis.tilt.value_or(0) != 0 || views.GetScan().GetCone();
  const bool isAxisGiven =
    views.GetVectors() || (axis.center && needsTurn && !IsFullTurn(views.GetAngles(), {}, WidestBridge));
  axis.align = !(isAxisGiven && (axis.motion || axis.level));
  const Alignment found = AlignScan(views, axis, Device::Open(arguments.device), std::ref(progress), axis.align);
  progress.Erase();
  PrintWarnings(views.GetWarnings());
  // The table itself says what stayed as given.
  PrintWarnings(ListDoubts(found, {}));
  Print(found, arguments.json);
  if (table)
  {
    // `shifts` adds to the translations that the scan states.
    WriteShifts(views.SubtractTranslations(found.shifts, found.tilt.value, found.roll.value), *table);
    table->Commit();
  }
  if (plot)
  {
    auto degrees = views.GetAngles();
    std::transform(degrees.begin(), degrees.end(), degrees.begin(), Degrees);
    PlotShifts(*plot, degrees, found.shifts);
    plot->Finish();
    plot->Commit();
  }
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
  AddOptions(command, { MakeMotionOption(arguments->axis),
                        { "save-shifts", "FILE", "Write the shifts, relative to the centre that is found", "",
                          Bind(arguments->savedShifts) },
                        { "preview", "OUT.png", "Plot the shifts against the angle", "", Bind(arguments->preview) },
                        { "level", "", "Find the sample's plane and height too", "", Bind(arguments->axis.level) },
                        MakeOverwriteOption(arguments->overwrite),
                        { "json", "", "Print them as JSON", "", Bind(arguments->json) },
                        MakeDeviceOption(arguments->device) });
  // In a file that serves several subcommands, that is the preview of a volume.
  command.get_option("--preview")->configurable(false);
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
