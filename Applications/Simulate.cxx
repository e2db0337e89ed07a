#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "ScanOptions.h"
#include "laminoArithmetic.h"
#include "laminoFrameReader.h"
#include "laminoRecord.h"
#include "laminoSimulation.h"

#include <fmt/core.h>

namespace lamino::app
{
namespace
{

struct Arguments
{
  Simulation simulation;
  std::string phantom = "balls";
  double tilt = 30;
  double roll = 0;
  std::optional<double> center;
  double sampleScale = 1;
  BeamOptions beam;
  int views = 360;
  int width = 256;
  std::optional<int> height;
  bool quiet = false;
};

std::string MakeRecord(const Arguments & arguments)
{
  const Simulation & simulation = arguments.simulation;
  Record record;
  record.Add("phantom", arguments.phantom);
  record.Add("sample-scale", arguments.sampleScale);
  record.Add("tilt", arguments.tilt);
  record.Add("roll", arguments.roll);
  record.Add("center", arguments.center);
  record.Add<std::size_t>("views", arguments.views);
  record.Add<std::size_t>("width", arguments.width);
  record.Add<std::size_t>("height", arguments.height.value_or(arguments.width));
  record.Add("source-to-axis", arguments.beam.sourceToAxis);
  record.Add("source-to-detector", arguments.beam.sourceToDetector);
  record.Add("photons", simulation.photons);
  record.Add("zingers", simulation.faults.zingers);
  record.Add("stripes", simulation.faults.stripes);
  record.Add("flat-drift", simulation.faults.flatDrift);
  return record.GetText();
}

void Run(const Arguments & arguments)
{
  auto geometry = Geometry::New();
  geometry->SetTilt(Radians(arguments.tilt));
  geometry->SetRoll(Radians(arguments.roll));
  geometry->SetCenter(arguments.center);
  geometry->SetConeBeam(arguments.beam.GetCone());
  geometry->SetFullTurn(arguments.views);
  geometry->Verify(arguments.views);

  Simulation simulation = arguments.simulation;
  simulation.geometry = geometry;
  simulation.record = MakeRecord(arguments);
  if (!(arguments.sampleScale >= 0.01 && arguments.sampleScale <= 100))
    throw CLI::ValidationError("--sample-scale", "it must be from 0.01 to 100");
  const double sampleWidth = arguments.sampleScale * arguments.width / geometry->GetMagnification();
  simulation.phantom = arguments.phantom == "board" ? MakeBoardPhantom(sampleWidth) : MakeBallsPhantom(sampleWidth);
  simulation.detectorSize[0] = arguments.width;
  simulation.detectorSize[1] = arguments.height.value_or(arguments.width);

  ProgressBar progress(arguments.quiet);
  Simulate(simulation, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    fmt::print("Wrote {}: {} views of {} x {} pixels at a tilt of {:g} degrees\n", simulation.fileName, arguments.views,
               simulation.detectorSize[0], simulation.detectorSize[1], arguments.tilt);
}

} // namespace

void AddSimulateCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();
  const CLI::Range side(1, 1 << 14);
  CLI::App & command = *app.add_subcommand("simulate", "Write a scan of analytic shapes, over a full turn.");
  AddConfigOption(command);
  command.add_option("output", arguments->simulation.fileName, "A Data Exchange file (.h5)")->required();
  command.add_option("--phantom", arguments->phantom, "The sample")
    ->check(CLI::IsMember({ "balls", "board" }))
    ->capture_default_str();
  command.add_option("--tilt", arguments->tilt, "The axis's tilt in degrees")->capture_default_str();
  command.add_option("--roll", arguments->roll, "The detector's roll in degrees")->capture_default_str();
  command.add_option("--center", arguments->center, "The axis's column (default: the middle)");
  AddConeOptions(command, arguments->beam);
  command.add_option("--views", arguments->views, "Views")
    ->check(CLI::Range(1, static_cast<int>(FrameReader::MaxFrames)))
    ->capture_default_str();
  command.add_option("--width", arguments->width, "Detector columns")->check(side)->capture_default_str();
  command.add_option("--height", arguments->height, "Detector rows (default: the width)")->check(side);
  command.add_option("--photons", arguments->simulation.photons,
                     "Counts per pixel in the open beam (default: no noise)");
  command.add_option("--sample-scale", arguments->sampleScale,
                     "Enlarge the sample. From 2 on it is wider than the detector.");
  auto & faults = arguments->simulation.faults;
  command.add_option("--zingers", faults.zingers, "The share of each view's pixels that are hit");
  command.add_option("--stripes", faults.stripes, "The gain error of faulty columns and pixels, such as 0.05");
  command.add_option("--flat-drift", faults.flatDrift,
                     "How far the beam's profile drifts during the scan, such as 0.1");
  command.get_option("--source-to-axis")->description("For a cone or fan beam, in pixels");
  AddOutputFlags(command, arguments->simulation.overwrite, arguments->quiet);
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
