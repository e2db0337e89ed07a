#include "Reconstruct.h"

#include "AxisOptions.h"
#include "Commands.h"
#include "Config.h"
#include "IterationOptions.h"
#include "Lists.h"
#include "Mpirun.h"
#include "ProgressBar.h"
#include "ScanOptions.h"
#include "Sizes.h"
#include "Summary.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

void Run(Reconstruction & job, const ReconstructArguments & arguments, ProgressBar & progress)
{
  const Ranks & ranks = *arguments.options.ranks;
  auto devices = Device::OpenAll(arguments.device, ranks.GetOwnOnHost(), ranks.GetCountOnHost());
  if (arguments.options.iteration || arguments.options.sweep)
    devices.resize(1);
  if (!arguments.quiet)
    PrintScan(job.GetViews(), devices);
  const auto found = job.FindAxis(devices, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    PrintPlan(job, found);

  const auto warn = [&] {
    if (ranks.GetOwn() == 0)
      PrintWarnings(job.GetPlan().warnings);
  };
  warn();
  const auto report = job.Run(devices, std::ref(progress));
  progress.Erase();
  warn();
  if (!arguments.quiet)
    PrintReport(arguments.options, job.GetPlan(), report, progress.GetElapsedSeconds());
  if (arguments.showsTimings)
    PrintTimings(report.seconds);
}

} // namespace

void Reconstruct(ReconstructArguments arguments)
{
  const auto ranks = arguments.options.ranks = JoinRanks();
  const bool isFirst = ranks->GetOwn() == 0;
  arguments.quiet = arguments.quiet || !isFirst;
  arguments.showsTimings = arguments.showsTimings && isFirst;
  ProgressBar progress(arguments.quiet);
  // The first rank checks the job first, so that a mistake is reported once.
  const auto meet = [&] { ranks->Exchange({}, [&] { progress(0); }); };
  if (!isFirst)
    meet();
  Reconstruction job(arguments.options);
  if (isFirst)
    meet();
  const auto describeKept = [&] {
    const std::size_t kept = job.CountKeptSlices();
    return kept == 0 ? std::string()
                     : fmt::format(" {} finished slices are kept in '{}' for --resume.", kept,
                                   PendingOutput::LocateWorkspace(arguments.options.output).string());
  };
  try
  {
    Run(job, arguments, progress);
  }
  catch (Interrupted & interruption)
  {
    interruption.note = describeKept();
    throw;
  }
  catch (itk::ExceptionObject & error)
  {
    error.SetDescription(error.GetDescription() + describeKept());
    throw;
  }
  LeaveRanks();
}

void AddReconstructOptions(CLI::App & command, ReconstructArguments & arguments)
{
  auto & options = arguments.options;
  const auto addText = [&](const char * name, const char * type, const char * help,
                           const std::function<void(const std::string &)> & take) {
    return command.add_option_function<std::string>(name, take, help)->type_name(type);
  };
  AddConfigOption(command);
  command.add_option("-o,--output", options.output, "A .h5, .tif, .nrrd, .mha or .nii file, or DIR/ for TIFF slices")
    ->required();
  AddAxisOptions(command, options.axis);
  command.add_flag("--align", options.axis.align, "Find the tilt and the roll too, starting from the given ones");
  addText("--size", "NX,NY,NZ", "Voxels (default: the field of view)",
          [&](const auto & text) { options.size = ParseSize(text); });
  addText("--offset", "X,Y,Z", "The volume's middle, in pixels or ending in mm",
          [&](const auto & text) { options.offset = ParseLengths("--offset", text, false); });
  addText("--voxel-size", "S|SX,SY,SZ", "In pixels or ending in mm (default: the binning over the magnification)",
          [&](const auto & text) { options.voxelSize = ParseLengths("--voxel-size", text, true); });
  addText("--filter", "NAME", "The ramp's window (default: ramp)", [&](const auto & name) {
    options.window = GetRampWindowsByName().at(name);
  })->check(CLI::IsMember(GetRampWindowsByName()));

  AddCount(command, "--rays-per-voxel", options.raysPerVoxel,
           "Per axis, for voxels of two pixels or more (default: 1)");
  command.add_option("--preview", options.preview, "Also write three orthogonal slices")->type_name("OUT.png");
  AddDeviceOption(command, arguments.device);
  addText("--device-memory", "SIZE", "The most to take of each device, such as 4G (default: 3/4, or all for a solver)",
          [&](const auto & text) { options.memory.device = ParseBytes("--device-memory", text); });
  addText("--host-memory", "SIZE", "The most to take of the host (default: half of what is free)",
          [&](const auto & text) { options.memory.host = ParseBytes("--host-memory", text); });
  command.add_flag("--timings", arguments.showsTimings, "Print where the time went");
  AddOutputFlags(command, options.overwrite, arguments.quiet);
  AddScanOptions(command, options.scan);
  AddCorrectionOptions(command, options.corrections);
}

void AddReconstructCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<ReconstructArguments>();
  CLI::App & command = *app.add_subcommand("reconstruct", "Reconstruct a scan.");
  AddReconstructOptions(command, *arguments);
  command.get_option("--device")->description("An index or part of a name from 'lamino devices', a list, or 'all'");
  command.add_flag("--resume", arguments->options.resume, "Go on from the slices that an interrupted run finished");
  AddIterationOptions(command, arguments->options.iteration);
  command.callback([arguments] { Reconstruct(*arguments); });
}

} // namespace lamino::app
