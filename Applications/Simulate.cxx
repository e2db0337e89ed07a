#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "laminoSimulationJob.h"

#include <fmt/core.h>

namespace lamino::app
{
namespace
{

struct SimulateArguments
{
  SimulationJob job;
  bool quiet = false;
};

void Run(const SimulateArguments & arguments)
{
  const SimulationJob & job = arguments.job;
  ProgressBar progress(arguments.quiet);
  Simulate(job, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    fmt::print("Wrote {}: {} views of {} x {} pixels at a tilt of {:g} degrees\n", job.simulation.fileName, job.views,
               job.width, job.height.value_or(job.width), job.tilt);
}

} // namespace

void AddSimulateCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<SimulateArguments>();

  CLI::App & command = *app.add_subcommand("simulate", "Write a scan of analytic shapes, over a full turn.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->job));
  AddOptions(command, { MakeQuietOption(arguments->quiet) });
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
