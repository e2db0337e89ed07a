#include "Reconstruct.h"

#include "AxisOptions.h"
#include "Commands.h"
#include "Config.h"
#include "IterationOptions.h"
#include "Lists.h"
#include "ProgressBar.h"
#include "ScanOptions.h"
#include "laminoArithmetic.h"

#include <fmt/format.h>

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

void PrintScan(const CorrectedScan & views, const Device & device)
{
  const Scan & scan = views.GetScan();
  const auto size = scan.GetRegion().GetSize();
  fmt::print("Scan:     {} views of {} x {} pixels{}\n", size[2], size[0], size[1],
             views.GetCorrectionOptions().lineIntegrals || scan.ReadDarks() ? "" : ", no darks");
  for (const std::string & note : views.GetNotes())
    fmt::print("Note:     {}\n", note);
  fmt::print("Device:   {}\n", device.GetInfo().name);
  std::fflush(stdout);
}

void PrintPlan(const Reconstruction & job, const std::optional<Alignment> & found)
{
  const ReconstructionPlan & plan = job.GetPlan();
  const Alignment axis = found.value_or(
    Alignment{ { plan.center, {} }, { plan.geometry->GetTilt(), {} }, { plan.geometry->GetRoll(), {} } });
  const auto show = [&](SweepParameter parameter, const Estimate & estimate, double unit) {
    return plan.sweep.count > 0 && plan.sweep.parameter == parameter ? "swept" : Describe(estimate, unit);
  };
  if (const auto & vectors = plan.geometry->GetVectors())
    fmt::print("Geometry: vectors of a {} beam\n", vectors->isCone ? "cone" : "parallel");
  else
    fmt::print("Geometry: tilt {}, roll {} degrees, centre {}, centre row {:g}\n",
               show(SweepParameter::Tilt, axis.tilt, Radians(1)), show(SweepParameter::Roll, axis.roll, Radians(1)),
               show(SweepParameter::Center, axis.center, 1), plan.centerRow);
  auto size = plan.grid->GetLargestPossibleRegion().GetSize();
  size[2] = std::max(size[2], plan.sweep.count);
  fmt::print("Volume:   {} voxels of {:g} {}\n", fmt::join(size, " x "), fmt::join(plan.grid->GetSpacing(), " x "),
             job.GetViews().GetScan().GetPixelSize() ? "mm" : "pixels");
  std::fflush(stdout);
}

void PrintScores(const SweepRange & range, const std::vector<double> & scores)
{
  const std::string name = FindName(GetSweepParametersByName(), range.parameter);
  const auto labels = LabelValues(range);
  fmt::print("{:>12}  sharpness\n", name);
  for (std::size_t index = 0; index < scores.size(); ++index)
    fmt::print("{:>12}  {:.6g}\n", labels[index], scores[index]);
  const std::size_t best = std::max_element(scores.begin(), scores.end()) - scores.begin();
  const char * remark = best == 0 || best + 1 == scores.size() ? ", at the end of the range" : "";
  if (scores[best] < 1.03 * *std::min_element(scores.begin(), scores.end()))
    remark = ", but all are about as sharp";
  if (!(scores[best] > 0))
    fmt::print("Best:     none, since the slices are blank\n");
  else
    fmt::print("Best:     {} {}{}\n", name, labels[best], remark);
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

void Reconstruct(const ReconstructArguments & arguments)
{
  ProgressBar progress(arguments.quiet);
  Reconstruction job(arguments.options);
  const auto device = Device::Open(arguments.device);
  if (!arguments.quiet)
    PrintScan(job.GetViews(), *device);
  const auto found = job.FindAxis(device, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    PrintPlan(job, found);
  const auto report = job.Run(device, std::ref(progress));
  progress.Erase();
  if (arguments.quiet)
    return;
  const BadPixelReport & bad = report.badPixels;
  fmt::print("Replaced: {} bad pixels of {}\n", bad.replacedPixels, bad.processedPixels);
  if (!bad.blankViews.empty())
    fmt::print("Left out: {} blank views, from view {} to view {}\n", bad.blankViews.size(), bad.blankViews.front(),
               bad.blankViews.back());
  if (arguments.options.iteration)
    fmt::print("Solved:   {} iterations, residual {:.3g}, padding {} voxels\n", report.iterations, report.residual,
               report.padding);
  if (arguments.options.sweep)
    PrintScores(job.GetPlan().sweep, report.scores);
  fmt::print("Wrote {} in {:.1f} s\n", arguments.options.output, progress.GetElapsedSeconds());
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
  command.add_option("--device", arguments.device, "An index or part of a name from 'lamino devices'");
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
  AddIterationOptions(command, arguments->options.iteration);
  command.callback([arguments] { Reconstruct(*arguments); });
}

} // namespace lamino::app
