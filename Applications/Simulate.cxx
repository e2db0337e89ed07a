#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "laminoArithmetic.h"
#include "laminoFrameReader.h"
#include "laminoRecord.h"
#include "laminoShiftFile.h"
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
  std::size_t views = 360;
  std::size_t width = 256;
  std::optional<std::size_t> height;
  double jitter = 0;
  double drift = 0;
  std::string savedShifts;
  bool quiet = false;
};

OptionTable ListOptions(Arguments & arguments)
{
  Simulation & simulation = arguments.simulation;
  OptionTable table{
    { "output",
      "OUT",
      "A Data Exchange file (.h5)",
      "",
      { Bind(simulation.fileName).parse },
      Option::Need::Positional },
    { "phantom", "NAME", "balls, or board: three layers of traces, vias, and a chip on solder balls", "balls",
      Bind(arguments.phantom) },
    { "sample-scale", "FACTOR", "Enlarge the sample, which from 2 on is wider than the detector", "1",
      Bind(arguments.sampleScale) },
    { "tilt", "DEG", "The axis's tilt", "30", Bind(arguments.tilt) },
    { "roll", "DEG", "The detector's turn about the beam", "0", Bind(arguments.roll) },
    { "center", "PX", "The axis's column", "the middle", Bind(arguments.center) },
    { "views", "N", "Up to 1,048,576", "360", Bind(arguments.views) },
    { "width", "N", "Detector columns, up to 16,384", "256", Bind(arguments.width) },
    { "height", "N", "Detector rows, likewise", "the width", Bind(arguments.height) },
    { "photons", "N", "Mean counts in the open beam, with Poisson noise", "50,000 without noise",
      Bind(simulation.photons) },
    { "zingers", "SHARE", "This share of each view's pixels gets a half to a whole open beam on top", "0",
      Bind(simulation.faults.zingers) },
    { "stripes", "GAIN", "In the views, 5% of the columns and 1% of the pixels have a gain that is off by up to this",
      "0", Bind(simulation.faults.stripes) },
    { "flat-drift", "SHARE", "Bands of the beam grow or fade by up to this, and 16 more flats follow the scan", "0",
      Bind(simulation.faults.flatDrift) },
    { "jitter", "PX", "Each view is shifted at random, with this standard deviation", "0", Bind(arguments.jitter) },
    { "drift", "PX", "The views creep and wobble over up to this range", "0", Bind(arguments.drift) },
    { "save-shifts", "FILE", "Also write the views' true shifts", "", { Bind(arguments.savedShifts).parse } },
    { "lean", "RX,RY,RZ", "Turn the sample, in degrees about x, then y, then z", "0,0,0", BindAngles(simulation.lean) },
    MakeOverwriteOption(simulation.overwrite),
    MakeQuietOption(arguments.quiet)
  };
  Append(table, "", ListConeOptions(arguments.beam));
  return table;
}

void Run(Arguments arguments)
{
  arguments.height = arguments.height.value_or(arguments.width);
  for (const auto & [name, count, most] :
       { std::tuple("--views", arguments.views, FrameReader::MaxFrames),
         std::tuple("--width", arguments.width, 1UL << 14U), std::tuple("--height", *arguments.height, 1UL << 14U) })
    if (count == 0 || count > most)
      throw CLI::ValidationError(name, fmt::format("it must be from 1 to {}", most));
  if (arguments.phantom != "balls" && arguments.phantom != "board")
    throw CLI::ValidationError("--phantom", "it must be balls or board");
  auto geometry = Geometry::New();
  geometry->SetTilt(Radians(arguments.tilt));
  geometry->SetRoll(Radians(arguments.roll));
  geometry->SetCenter(arguments.center);
  geometry->SetConeBeam(arguments.beam.GetCone());
  geometry->SetFullTurn(arguments.views);
  geometry->SetShifts(DrawShifts(arguments.views, arguments.jitter, arguments.drift));
  geometry->Verify(arguments.views);

  Simulation simulation = arguments.simulation;
  simulation.geometry = geometry;
  simulation.record = MakeRecord(arguments).GetText();
  if (!(arguments.sampleScale >= 0.01 && arguments.sampleScale <= 100))
    throw CLI::ValidationError("--sample-scale", "it must be from 0.01 to 100");
  const double sampleWidth =
    arguments.sampleScale * static_cast<double>(arguments.width) / geometry->GetMagnification();
  simulation.phantom = arguments.phantom == "board" ? MakeBoardPhantom(sampleWidth) : MakeBallsPhantom(sampleWidth);
  simulation.detectorSize[0] = arguments.width;
  simulation.detectorSize[1] = *arguments.height;

  ProgressBar progress(arguments.quiet);
  std::optional<PendingOutput> shifts;
  if (!arguments.savedShifts.empty())
    WriteShifts(geometry->GetShifts(), shifts.emplace(arguments.savedShifts, simulation.overwrite, 0));
  Simulate(simulation, std::ref(progress));
  if (shifts)
    shifts->Commit();
  progress.Erase();
  if (!arguments.quiet)
    fmt::print("Wrote {}: {} views of {} x {} pixels at a tilt of {:g} degrees\n", simulation.fileName, arguments.views,
               simulation.detectorSize[0], simulation.detectorSize[1], arguments.tilt);
}

} // namespace

void AddSimulateCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();

  CLI::App & command = *app.add_subcommand("simulate", "Write a scan of analytic shapes, over a full turn.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(*arguments));
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
