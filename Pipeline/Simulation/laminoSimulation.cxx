#include "laminoSimulation.h"

#include "laminoDataExchange.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoHDF5.h"
#include "laminoParallel.h"
#include "laminoPendingOutput.h"
#include "laminoPhantomProjectionSource.h"
#include "laminoRecord.h"
#include "laminoSimulatedDetector.h"

#include <random>

namespace lamino
{
namespace
{

constexpr std::size_t ReferenceFrames = 16;

} // namespace

std::vector<Shift> DrawShifts(std::size_t views, double jitter, double drift)
{
  if (!(jitter >= 0 && jitter <= 1000 && drift >= 0 && drift <= 1000))
    Fail("The jitter and the drift must be from 0 to 1,000 pixels.");
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  std::vector<Shift> shifts(views);
  for (std::size_t view = 0; view < views; ++view)
  {
    // A creep and a wobble, each from -1 to 1.
    const double time = (static_cast<double>(view) + 0.5) / static_cast<double>(views);
    const Shift slow{ 2 * time - 1 + std::sin(6 * Pi * time), 1 - 2 * time + std::cos(4 * Pi * time) };
    for (std::size_t axis = 0; axis < 2; ++axis)
      shifts[view][axis] = jitter * normal(random) + drift * slow[axis] / 4;
  }
  return shifts;
}

void Simulate(const Simulation & simulation, const ProgressCallback & progress)
{
  exchange::VerifyName(simulation.fileName);
  auto source = PhantomProjectionSource::New();
  source->SetGeometry(simulation.geometry);
  source->SetPhantom(simulation.phantom);
  source->SetRotation(simulation.lean);
  source->SetDetectorSize(simulation.detectorSize);
  source->UpdateOutputInformation();
  const std::size_t width = simulation.detectorSize[0];
  const std::size_t height = simulation.detectorSize[1];
  const std::size_t views = simulation.geometry->CountViews();
  const std::size_t pixels = width * height;

  const SimulatedDetector detector(width, height, simulation.photons, simulation.faults);
  const bool fits16Bits = detector.Fits16Bits();
  const std::size_t flatSets = simulation.faults.flatDrift != 0 ? 2 : 1;
  PendingOutput output(simulation.fileName, simulation.overwrite,
                       static_cast<double>(pixels) * static_cast<double>(views + (flatSets + 1) * ReferenceFrames) *
                         (fits16Bits ? 2 : 4));
  {
    const auto file = HDF5Object::CreateFile(output.GetPath(), output.GetName());
    const auto create = [&](const char * name, std::size_t frames) {
      return file.CreateDataset(name, fits16Bits ? typeid(std::uint16_t) : typeid(std::uint32_t),
                                { frames, height, width });
    };
    std::size_t exposures = 0;
    using Exposure = SimulatedDetector::Exposure;
    const auto record = [&](const HDF5Object & dataset, std::size_t first, std::size_t frames,
                            const std::function<Exposure(std::size_t)> & describe) {
      std::vector<std::uint32_t> counts(frames * pixels);
      ParallelFor(frames, [&](std::size_t frame) {
        detector.Expose(describe(frame), exposures + frame, &counts[frame * pixels]);
      });
      exposures += frames;
      dataset.Write(typeid(std::uint32_t), { first, 0, 0 }, { frames, height, width }, counts.data());
    };
    const std::vector<float> air(pixels, 0);
    const std::vector<float> shutter(pixels, HUGE_VALF);
    record(create(exchange::Flats, flatSets * ReferenceFrames), 0, flatSets * ReferenceFrames,
           [&](std::size_t frame) { return Exposure{ air.data(), frame < ReferenceFrames ? 0.0 : 1.0, false }; });
    record(create(exchange::Darks, ReferenceFrames), 0, ReferenceFrames,
           [&](std::size_t /*frame*/) { return Exposure{ shutter.data(), 0, false }; });

    const auto data = create(exchange::Data, views);
    if (!simulation.record.empty())
      data.SetAttribute(RecordName, simulation.record);
    constexpr std::size_t viewsPerBatch = 32;
    for (std::size_t first = 0; first < views; first += viewsPerBatch)
    {
      const std::size_t count = std::min(viewsPerBatch, views - first);
      source->GetOutput()->SetRequestedRegion({ { { 0, 0, static_cast<long>(first) } }, { { width, height, count } } });
      source->Update();
      record(data, first, count, [&](std::size_t view) {
        return Exposure{ source->GetOutput()->GetBufferPointer() + view * pixels,
                         (static_cast<double>(first + view) + 0.5) / static_cast<double>(views), true };
      });
      if (progress)
        progress(static_cast<double>(first + count) / static_cast<double>(views));
    }

    const std::vector<double> & angles = simulation.geometry->GetAngles();
    exchange::WriteAngles(file, exchange::Angles, angles);
    if (flatSets > 1)
    {
      std::vector<double> flatAngles(ReferenceFrames, angles.front());
      flatAngles.resize(2 * ReferenceFrames, angles.back());
      exchange::WriteAngles(file, exchange::FlatAngles, flatAngles);
    }
    file.Flush();
  }
  output.Commit();
}

} // namespace lamino
