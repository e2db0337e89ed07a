// What `reconstruct` shares with `sweep`.
#pragma once

#include "laminoReconstruction.h"

#include <CLI/CLI.hpp>

namespace lamino::app
{

struct ReconstructArguments
{
  Reconstruction::Options options;
  std::string device;
  bool quiet = false;
  bool showsTimings = false;
};

void AddReconstructOptions(CLI::App & command, ReconstructArguments & arguments);

/** Runs the job and prints its summary. */
void Reconstruct(ReconstructArguments arguments);

} // namespace lamino::app
