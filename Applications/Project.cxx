#include "AxisOptions.h"
#include "Commands.h"
#include "Config.h"
#include "Lists.h"
#include "ProgressBar.h"
#include "ScanOptions.h"
#include "laminoProjection.h"

namespace lamino::app
{
namespace
{

struct Arguments
{
  ProjectionOptions options;
  std::string device;
  bool quiet = false;
};

void Run(const Arguments & arguments)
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
  const auto arguments = std::make_shared<Arguments>();
  auto & options = arguments->options;
  CLI::App & command = *app.add_subcommand("project", "Write the line integrals through a volume as a scan.");
  AddConfigOption(command);
  command.add_option("volume", options.volume, "In any format that reconstruct writes or reads")->required();
  command.add_option("-o,--output", options.output, "A Data Exchange file (.h5)")->required();
  AddAxisOptions(command, options.axis);
  command.get_option("--center")->description("The axis's column (default: the middle)");
  AddCount(command, "--views", options.views, "Default: 360, or as many as a file lists");
  AddCount(command, "--width", options.width, "Detector columns (default: the volume's width)");
  AddCount(command, "--height", options.height, "Detector rows (default: the volume's tilted height)");
  command.add_option("--pixel-size", options.pixelSize, "In the volume's unit (default: a magnified voxel)");
  AddCount(command, "--rays-per-detector", options.raysPerDetector,
           "Per axis (default: as many as a pixel covers voxels)");
  AddDeviceOption(command, arguments->device);
  AddOutputFlags(command, options.overwrite, arguments->quiet);
  AddTrajectoryOptions(command, options.angles, options.beam);
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
