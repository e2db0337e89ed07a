#pragma once

#include "laminoOptionTable.h"
#include "laminoScanOptions.h"
#include "laminoSimulation.h"

namespace lamino
{

/** A simulation as users state it, with angles in degrees. docs/options.md describes each. */
struct SimulationJob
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
};

OptionTable ListOptions(SimulationJob & job);

void Simulate(SimulationJob job, const ProgressCallback & progress);

} // namespace lamino
