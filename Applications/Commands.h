#pragma once

#include "Options.h"

namespace lamino::app
{

// Each adds one subcommand, whose callback does the work.
void AddAlignCommand(CLI::App & app);
void AddDevicesCommand(CLI::App & app);
void AddFilterCommand(CLI::App & app);
void AddInfoCommand(CLI::App & app);
void AddProjectCommand(CLI::App & app);
void AddReconstructCommand(CLI::App & app);
void AddSimulateCommand(CLI::App & app);
void AddStitchCommand(CLI::App & app);
void AddSweepCommand(CLI::App & app);
void AddTuneCommand(CLI::App & app);

} // namespace lamino::app
