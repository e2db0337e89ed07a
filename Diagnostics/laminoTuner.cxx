#include "laminoTuner.h"

#include "laminoArithmetic.h"
#include "laminoTrials.h"

namespace lamino
{
namespace
{

struct Tunable
{
  const char * kernel;
  std::function<Trial(const TrialMaker &)> make;
  std::vector<WorkShape> candidates;
};

std::vector<Tunable> ListTunables(const DeviceInfo & device)
{
  const std::vector<WorkShape> planes{ { 16, 4, 1 }, { 16, 16, 1 }, { 32, 2, 1 },  { 32, 8, 1 },
                                       { 64, 1, 1 }, { 64, 4, 1 },  { 128, 2, 1 }, { 256, 1, 1 } };
  const std::vector<WorkShape> rows{ { 64, 1, 1 }, { 128, 1, 1 }, { 512, 1, 1 } };
  const auto project = [](const TrialMaker & maker) { return maker.Projection(Radians(30)); };
  const auto convolve = [](const TrialMaker & maker) { return maker.Convolution(4); };
  const bool hasTiles = device.hasFastLocalMemory;
  std::vector<Tunable> tunables{ { "backprojection",
                                   [](const TrialMaker & maker) { return maker.Backprojection(0, false); },
                                   { { 8, 8, 1 }, { 16, 8, 1 }, { 32, 8, 1 }, { 32, 16, 1 } } },
                                 // Tiles would take a parallel beam.
                                 { "adjoint",
                                   [hasTiles](const TrialMaker & maker) {
                                     return maker.Solver(Algorithm::Cgls, 1, Radians(30), 0, hasTiles);
                                   },
                                   { { 8, 2, 4 }, { 8, 4, 4 }, { 8, 8, 2 }, { 8, 8, 4 }, { 8, 8, 8 } } },
                                 { "flat-field", &TrialMaker::FlatField, planes },
                                 { "ramp", &TrialMaker::Ramp, rows },
                                 { "median", [](const TrialMaker & maker) { return maker.Median(2); }, planes } };
  if (hasTiles)
    tunables.insert(tunables.end(),
                    { { "projection-tiles", project, { { 8, 8, 1 }, { 16, 4, 1 }, { 16, 16, 1 }, { 32, 8, 1 } } },
                      { "convolution", convolve, rows } });
  else
    tunables.insert(tunables.end(),
                    { { "projection", project, { { 32, 1, 1 }, { 32, 2, 1 }, { 32, 8, 1 }, { 32, 16, 1 } } },
                      { "backprojection-2d", &TrialMaker::FanBackprojection, planes },
                      { "convolution-by-axis", convolve, planes } });
  return tunables;
}

Trial MakeLargeEnough(const Tunable & tunable, const Device::Pointer & device, double leastSeconds)
{
  constexpr std::size_t depth = 64;
  constexpr std::size_t maxWidth = 1024;
  const DeviceInfo & info = device->GetInfo();
  for (std::size_t width = 64;; width *= 2)
  {
    Trial trial = tunable.make({ device, { { width, width, depth } }, depth });
    const std::size_t nextBytes = 4 * width * width * depth * sizeof(float);
    if (TimeFilter(*trial.filter, 2) >= leastSeconds || width == maxWidth ||
        nextBytes > std::min(info.maxAllocation / 2, info.globalMemory / 16))
      return trial;
  }
}

} // namespace

TunedShapes TuneDevice(const Device::Pointer & device,
                       const std::function<void(const TuningResult &)> & report,
                       double leastSeconds)
{
  TunedShapes tuned;
  for (const Tunable & tunable : ListTunables(device->GetInfo()))
  {
    device->SetTunedShapes({});
    const Trial trial = MakeLargeEnough(tunable, device, leastSeconds);
    const std::vector<double> usual = trial.Sample().first;
    // The built-in shape is timed beside each other one, so that a change of load or clock favours neither.
    const auto getSpeedUp = [&](const WorkShape & shape) {
      device->SetTunedShapes({});
      const double seconds = TimeFilter(*trial.filter, 3);
      device->SetTunedShapes({ { tunable.kernel, shape } });
      return seconds / TimeFilter(*trial.filter, 4);
    };
    TuningResult result{ tunable.kernel, {}, 1 };
    for (const WorkShape & shape : tunable.candidates)
    {
      // A small gain is noise, and a larger one has to show twice.
      const double needed = std::max(result.speedUp, 1.05);
      double speedUp = getSpeedUp(shape);
      if (speedUp > needed)
        speedUp = std::min(speedUp, getSpeedUp(shape));
      if (speedUp > needed && MeasureError(trial.Sample().first, usual) < 1e-5)
        result = { tunable.kernel, shape, speedUp };
    }
    if (result.shape)
      tuned[tunable.kernel] = *result.shape;
    report(result);
  }
  device->SetTunedShapes(tuned);
  return tuned;
}

TunedShapes TuneAndStore(const Device::Pointer & device,
                         bool resets,
                         const std::function<void(const TuningResult &)> & report)
{
  const DeviceInfo & info = device->GetInfo();
  // This shows at once whether the result could be kept.
  StoreTunedShapes(info.GetLabel(), info.tunedShapes);
  TunedShapes shapes = resets ? TunedShapes() : TuneDevice(device, report);
  StoreTunedShapes(info.GetLabel(), shapes);
  return shapes;
}

} // namespace lamino
