#pragma once

#include <CLI/CLI.hpp>

namespace lamino::app
{

// Each adds one subcommand, whose callback does the work.
void AddDevicesCommand(CLI::App & app);
void AddFilterCommand(CLI::App & app);
void AddInfoCommand(CLI::App & app);
void AddReconstructCommand(CLI::App & app);
void AddSimulateCommand(CLI::App & app);

} // namespace lamino::app
