#pragma once

#include "laminoCorrectedScan.h"

#include <CLI/CLI.hpp>

namespace lamino::app
{

void AddConeOptions(CLI::App & command, BeamOptions & beam);

/** The angles, the cone and vectors. */
void AddTrajectoryOptions(CLI::App & command, AngleOptions & options, BeamOptions & beam);

/** The options of every subcommand that takes a scan. */
void AddScanOptions(CLI::App & command, ScanOptions & options);

/** Those of every subcommand that corrects one. */
void AddCorrectionOptions(CLI::App & command, CorrectionOptions & options);

} // namespace lamino::app
