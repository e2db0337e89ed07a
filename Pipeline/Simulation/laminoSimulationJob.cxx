#include "laminoSimulationJob.h"

#include "laminoJobOptions.h"
#include "laminoShiftFile.h"

namespace lamino
{

OptionTable ListOptions(SimulationJob & job)
{
  Simulation & simulation = job.simulation;
  OptionTable table{
    { "output",
      "OUT",
      "A Data Exchange file (.h5)",
      "",
      { Bind(simulation.fileName).parse },
      Option::Need::Positional },
    { "phantom", "NAME", "balls, or board: three layers of traces, vias, and a chip on solder balls", "balls",
      Bind(job.phantom) },
    { "sample-scale", "FACTOR", "Enlarge the sample, which from 2 on is wider than the detector", "1",
      Bind(job.sampleScale) },
    { "tilt", "DEG", "The axis's tilt", "30", Bind(job.tilt) },
    { "roll", "DEG", "The detector's turn about the beam", "0", Bind(job.roll) },
    { "center", "PX", "The axis's column", "the middle", Bind(job.center) },
    { "views", "N", "Up to 1,048,576", "360", Bind(job.views) },
    { "width", "N", "Detector columns, up to 16,384", "256", Bind(job.width) },
    { "height", "N", "Detector rows, likewise", "the width", Bind(job.height) },
    { "photons", "N", "Mean counts in the open beam, with Poisson noise", "50,000 without noise",
      Bind(simulation.photons) },
    { "zingers", "SHARE", "This share of each view's pixels gets a half to a whole open beam on top", "0",
      Bind(simulation.faults.zingers) },
    { "stripes", "GAIN", "In the views, 5% of the columns and 1% of the pixels have a gain that is off by up to this",
      "0", Bind(simulation.faults.stripes) },
    { "flat-drift", "SHARE", "Bands of the beam grow or fade by up to this, and 16 more flats follow the scan", "0",
      Bind(simulation.faults.flatDrift) },
    { "jitter", "PX", "Each view is shifted at random, with this standard deviation", "0", Bind(job.jitter) },
    { "drift", "PX", "The views creep and wobble over up to this range", "0", Bind(job.drift) },
    { "save-shifts", "FILE", "Also write the views' true shifts", "", { Bind(job.savedShifts).parse } },
    { "lean", "RX,RY,RZ", "Turn the sample, in degrees about x, then y, then z", "0,0,0", BindAngles(simulation.lean) },
    MakeOverwriteOption(simulation.overwrite)
  };
  Append(table, "", ListConeOptions(job.beam));
  return table;
}

void Simulate(SimulationJob job, const ProgressCallback & progress)
{
  job.height = job.height.value_or(job.width);
  for (const auto & [name, count, most] :
       { std::tuple("views", job.views, FrameReader::MaxFrames), std::tuple("width", job.width, 1UL << 14U),
         std::tuple("height", *job.height, 1UL << 14U) })
    if (count == 0 || count > most)
      Fail(fmt::format("`{}` must be from 1 to {}.", name, most));
  if (job.phantom != "balls" && job.phantom != "board")
    Fail("`phantom` must be balls or board.");
  auto geometry = Geometry::New();
  geometry->SetTilt(Radians(job.tilt));
  geometry->SetRoll(Radians(job.roll));
  geometry->SetCenter(job.center);
  geometry->SetConeBeam(job.beam.GetCone());
  geometry->SetFullTurn(job.views);
  geometry->SetShifts(DrawShifts(job.views, job.jitter, job.drift));
  geometry->Verify(job.views);

  Simulation simulation = job.simulation;
  simulation.geometry = geometry;
  simulation.record = MakeRecord(job).GetText();
  if (!(job.sampleScale >= 0.01 && job.sampleScale <= 100))
    Fail("`sample-scale` must be from 0.01 to 100.");
  const double sampleWidth = job.sampleScale * static_cast<double>(job.width) / geometry->GetMagnification();
  simulation.phantom = job.phantom == "board" ? MakeBoardPhantom(sampleWidth) : MakeBallsPhantom(sampleWidth);
  simulation.detectorSize[0] = job.width;
  simulation.detectorSize[1] = *job.height;

  std::optional<PendingOutput> shifts;
  if (!job.savedShifts.empty())
    WriteShifts(geometry->GetShifts(), shifts.emplace(job.savedShifts, simulation.overwrite, 0));
  Simulate(simulation, progress);
  if (shifts)
    shifts->Commit();
}

} // namespace lamino
