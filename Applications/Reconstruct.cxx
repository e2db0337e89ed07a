#include "Reconstruct.h"

#include "AxisOptions.h"
#include "Commands.h"
#include "Config.h"
#include "IterationOptions.h"
#include "Lists.h"
#include "Mpirun.h"
#include "ProgressBar.h"
#include "ScanOptions.h"
#include "Summary.h"

#include <fmt/format.h>

#include <regex>

namespace lamino::app
{
namespace
{

/** The comma-separated items of an option: three, or with `allowOne` one that stands for all. */
std::array<std::string, 3> SplitTriple(const std::string & option, const std::string & text, bool allowOne)
{
  const auto items = CLI::detail::split(text, ',');
  if (items.size() == 1 && allowOne)
    return { text, text, text };
  if (items.size() != 3)
    throw CLI::ValidationError(
      option, fmt::format("'{}' is not {}three values with commas between them", text, allowOne ? "one or " : ""));
  return { items[0], items[1], items[2] };
}

itk::Size<3> ParseSize(const std::string & text)
{
  itk::Size<3> size;
  const auto items = SplitTriple("--size", text, false);
  for (unsigned int axis = 0; axis < 3; ++axis)
    size[axis] = ParseNumber<itk::SizeValueType>("--size", items[axis], "a number of voxels");
  return size;
}

/** Such as 512M or 1.5G, in powers of 1024. */
std::size_t ParseBytes(const std::string & option, const std::string & text)
{
  static const std::regex form(R"( *([0-9.]+) *(?:([KMGT])i?)?B? *)", std::regex::icase);
  const char * what = "an amount of memory, such as 512M or 8G";
  std::smatch match;
  if (!std::regex_match(text, match, form))
    throw CLI::ValidationError(option, fmt::format("'{}' is not {}", text, what));
  const auto power =
    match[2].matched ? 1 + std::string_view("KMGT").find(static_cast<char>(std::toupper(*match[2].first))) : 0;
  return static_cast<std::size_t>(
    std::min(std::ldexp(ParseNumber<double>(option, match[1], what), 10 * static_cast<int>(power)), 0x1p60));
}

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
  const auto report = job.Run(devices, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    PrintReport(arguments.options, job.GetPlan(), report, progress.GetElapsedSeconds());
  if (arguments.showsTimings)
    PrintTimings(report.seconds);
}

} // namespace

Lengths ParseLengths(const std::string & option, const std::string & text, bool allowOne)
{
  const auto removeUnit = [](std::string & item) {
    const bool hasUnit = item.size() > 2 && item.compare(item.size() - 2, 2, "mm") == 0;
    item = CLI::detail::trim_copy(item.substr(0, item.size() - (hasUnit ? 2 : 0)));
    return hasUnit;
  };
  auto items = SplitTriple(option, text, allowOne);
  Lengths lengths{};
  std::array<bool, 3> hasUnit{};
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    hasUnit[axis] = removeUnit(items[axis]);
    lengths.values[axis] = ParseNumber<double>(option, items[axis], "a length in pixels or mm");
  }
  if (hasUnit[0] != hasUnit[1] || (hasUnit[0] && !hasUnit[2]))
    throw CLI::ValidationError(option, fmt::format("'{}' mixes units. Put mm at the end, or after every value", text));
  lengths.unit = hasUnit[2] ? LengthUnit::Millimetre : LengthUnit::Pixel;
  return lengths;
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
  addText("--voxel-size", "S|SX,SY,SZ", "In pixels or ending in mm (default: the binning)",
          [&](const auto & text) { options.voxelSize = ParseLengths("--voxel-size", text, true); });
  addText("--filter", "NAME", "The ramp's window (default: ramp)", [&](const auto & name) {
    options.window = GetRampWindowsByName().at(name);
  })->check(CLI::IsMember(GetRampWindowsByName()));

  AddCount(command, "--rays-per-voxel", options.raysPerVoxel,
           "Per axis, for voxels of two pixels or more (default: 1)");
  command.add_option("--preview", options.preview, "Also write three orthogonal slices")->type_name("OUT.png");
  command.add_option("--device", arguments.device,
                     "An index or part of a name from 'lamino devices', several with commas, or 'all'");
  addText("--device-memory", "SIZE", "The most to take of each device, such as 4G (default: three quarters)",
          [&](const auto & text) { options.memory.device = ParseBytes("--device-memory", text); });
  addText("--host-memory", "SIZE", "The most to take of the host (default: half of what is free)",
          [&](const auto & text) { options.memory.host = ParseBytes("--host-memory", text); });
  command.add_flag("--timings", arguments.showsTimings, "Print where the time went");
  command.add_flag("--overwrite", options.overwrite, "Replace existing outputs");
  command.add_flag("--quiet", arguments.quiet, "Print only errors");
  AddScanOptions(command, options.scan);
  AddCorrectionOptions(command, options.corrections);
}

void AddReconstructCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<ReconstructArguments>();
  CLI::App & command = *app.add_subcommand("reconstruct", "Reconstruct a scan.");
  AddReconstructOptions(command, *arguments);
  command.add_flag("--resume", arguments->options.resume, "Go on from the slices that an interrupted run finished");
  AddIterationOptions(command, arguments->options.iteration);
  command.callback([arguments] { Reconstruct(*arguments); });
}

} // namespace lamino::app
