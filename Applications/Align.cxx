#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "Summary.h"
#include "laminoAlignmentJob.h"
#include "laminoArithmetic.h"
#include "laminoReports.h"

#include <fmt/core.h>

namespace lamino::app
{
namespace
{

struct AlignArguments
{
  AlignmentJob job;
  std::string device;
  bool json = false;
};

void Print(const Alignment & found)
{
  const auto print = [&](const char * name, const Estimate & estimate, bool isAngle) {
    fmt::print("{:<7} {} {}{}\n", name, Describe(estimate, isAngle ? Radians(1) : 1), isAngle ? "degrees" : "pixels",
               estimate.uncertainty ? "" : ", as given: this scan cannot show it");
  };
  print("center", found.center, false);
  print("tilt", found.tilt, true);
  print("roll", found.roll, true);
  if (!found.shifts.empty())
    fmt::print("shifts  {}\n", DescribeMotion(found));
  if (const auto & plane = found.plane)
  {
    print("rotate_x", plane->rotateX, true);
    print("rotate_y", plane->rotateY, true);
    fmt::print("height  {:g} pixels, with layers over {:g}\n", plane->height, plane->thickness);
  }
}

void Run(const AlignArguments & arguments)
{
  ProgressBar progress(false);
  const auto report = Align(arguments.job, [&] { return Device::Open(arguments.device); }, std::ref(progress));
  progress.Erase();
  PrintWarnings(report.warnings);
  if (arguments.json)
    fmt::print("{}\n", ToText(Describe(report.found)));
  else
    Print(report.found);
}

} // namespace

void AddAlignCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<AlignArguments>();

  CLI::App & command = *app.add_subcommand("align", "Find the centre, tilt and roll, starting from the given ones.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->job));
  AddOptions(command,
             { { "json", "", "Print them as JSON", "", Bind(arguments->json) }, MakeDeviceOption(arguments->device) });
  // In a file that serves several subcommands, that is the preview of a volume.
  command.get_option("--preview")->configurable(false);
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
