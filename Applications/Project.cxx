#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "laminoProjection.h"

#include <fmt/core.h>

namespace lamino::app
{
namespace
{

struct ProjectArguments
{
  ProjectionOptions options;
  std::string device;
  bool quiet = false;
};

void Run(const ProjectArguments & arguments)
{
  ProgressBar progress(arguments.quiet);
  const auto size = ProjectFile(arguments.options, Device::Open(arguments.device), std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    fmt::print("Wrote {}: {} views of {} x {} line integrals in {:.1f} s\n", arguments.options.output, size[2], size[0],
               size[1], progress.GetElapsedSeconds());
}

} // namespace

void AddProjectCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<ProjectArguments>();
  auto & options = arguments->options;
  CLI::App & command = *app.add_subcommand("project", "Write the line integrals through a volume as a scan.");
  AddConfigOption(command);
  AddOptions(command, ListOptions(options));
  AddOptions(command, { MakeDeviceOption(arguments->device), MakeQuietOption(arguments->quiet) });
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
