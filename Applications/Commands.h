#pragma once

#include <CLI/CLI.hpp>

namespace lamino::app
{

inline void AddDeviceOption(CLI::App & command, std::string & choice)
{
  command.add_option("--device", choice, "An index or part of a name from 'lamino devices'");
}

inline void AddOutputFlags(CLI::App & command, bool & overwrite, bool & quiet)
{
  command.add_flag("--overwrite", overwrite, "Replace existing outputs");
  command.add_flag("--quiet", quiet, "Print only errors");
}

// Each adds one subcommand, whose callback does the work.
void AddAlignCommand(CLI::App & app);
void AddDevicesCommand(CLI::App & app);
void AddFilterCommand(CLI::App & app);
void AddInfoCommand(CLI::App & app);
void AddProjectCommand(CLI::App & app);
void AddReconstructCommand(CLI::App & app);
void AddSimulateCommand(CLI::App & app);
void AddSweepCommand(CLI::App & app);
void AddTuneCommand(CLI::App & app);

} // namespace lamino::app
