#include "Commands.h"
#include "Config.h"
#include "Mpirun.h"
#include "ProgressBar.h"
#include "Summary.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct ReconstructArguments
{
  Reconstruction::Options options;
  std::string device;
  bool quiet = false;
  bool showsTimings = false;
};

void Run(ReconstructionJob & job, const ReconstructArguments & arguments, ProgressBar & progress)
{
  const Ranks & ranks = *arguments.options.ranks;
  auto devices = Device::OpenAll(arguments.device, ranks.GetOwnOnHost(), ranks.GetCountOnHost());
  if (job.GetPlan().algorithm.parts != Reconstructor::Parts::Slabs)
    devices.resize(1);
  if (!arguments.quiet)
    PrintScan(job.GetPlan().views, devices);
  const auto found = job.FindAxis(devices, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    PrintPlan(job.GetPlan(), found);

  const auto warn = [&] {
    if (ranks.GetOwn() == 0)
      PrintWarnings(job.GetPlan().warnings);
  };
  warn();
  const auto report = job.Run(devices, std::ref(progress));
  progress.Erase();
  warn();
  if (!arguments.quiet)
    PrintReport(job.GetPlan(), report, progress.GetElapsedSeconds());
  if (arguments.showsTimings)
    PrintTimings(report.seconds);
}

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
  ReconstructionJob job(arguments.options);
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

void AddJob(CLI::App & command, bool isSweep)
{
  const auto arguments = std::make_shared<ReconstructArguments>();
  if (isSweep)
    arguments->options.sweep.emplace();
  AddConfigOption(command);
  AddOptions(command, ListOptions(arguments->options));
  // Only a replayed record gives the last.
  AddOptions(command, { MakeDeviceOption(arguments->device, !isSweep),
                        MakeQuietOption(arguments->quiet),
                        { "timings", "", "Print where the time went", "", Bind(arguments->showsTimings) },
                        { "found", "NAME", "", "", Bind(arguments->options.axis.found) } });
  command.callback([arguments] { Reconstruct(*arguments); });
}

} // namespace

void AddReconstructCommand(CLI::App & app)
{
  AddJob(*app.add_subcommand("reconstruct", "Reconstruct a scan."), false);
}

void AddSweepCommand(CLI::App & app)
{
  AddJob(*app.add_subcommand("sweep", "Reconstruct one slice for each value of a parameter."), true);
}

} // namespace lamino::app
