#include "Commands.h"
#include "Config.h"
#include "Lists.h"
#include "ProgressBar.h"
#include "ScanOptions.h"
#include "laminoArithmetic.h"
#include "laminoReconstruction.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct Arguments
{
  Reconstruction::Options options;
  std::string device;
  bool quiet = false;
};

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

/** A final "mm" holds for all three, as in 1,2,3mm. */
Reconstruction::Lengths ParseLengths(const std::string & option, const std::string & text, bool allowOne)
{
  const auto removeUnit = [](std::string & item) {
    const bool hasUnit = item.size() > 2 && item.compare(item.size() - 2, 2, "mm") == 0;
    item = CLI::detail::trim_copy(item.substr(0, item.size() - (hasUnit ? 2 : 0)));
    return hasUnit;
  };
  auto items = SplitTriple(option, text, allowOne);
  Reconstruction::Lengths lengths{};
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

void PrintPlan(const Reconstruction & job, const Device & device)
{
  const auto & options = job.GetOptions();
  const Scan & scan = job.GetViews().GetScan();
  const auto size = scan.GetRegion().GetSize();
  const auto & grid = job.GetVolumeGrid();
  fmt::print("Scan:     {} views of {} x {} pixels{}\n", size[2], size[0], size[1],
             options.corrections.lineIntegrals || scan.ReadDarks() ? "" : ", no darks");
  for (const std::string & note : job.GetViews().GetNotes())
    fmt::print("Note:     {}\n", note);
  fmt::print("Geometry: tilt {:g}, roll {:g} degrees, centre {:g}, centre row {:g}\n", Degrees(*options.tilt),
             Degrees(options.roll), *options.center, *options.centerRow);
  fmt::print("Volume:   {} voxels of {:g} {}\n", fmt::join(grid.GetLargestPossibleRegion().GetSize(), " x "),
             fmt::join(grid.GetSpacing(), " x "), scan.GetPixelSize() ? "mm" : "pixels");
  fmt::print("Device:   {}\n", device.GetInfo().name);
  std::fflush(stdout);
}

void Run(const Arguments & arguments)
{
  ProgressBar progress(arguments.quiet);
  Reconstruction job(arguments.options);
  const auto device = Device::Open(arguments.device);
  if (!arguments.quiet)
    PrintPlan(job, *device);
  const auto report = job.Run(device, std::ref(progress));
  progress.Erase();
  if (arguments.quiet)
    return;
  const BadPixelReport & bad = report.badPixels;
  fmt::print("Replaced: {} bad pixels of {}\n", bad.replacedPixels, bad.processedPixels);
  if (!bad.blankViews.empty())
    fmt::print("Left out: {} blank views, from view {} to view {}\n", bad.blankViews.size(), bad.blankViews.front(),
               bad.blankViews.back());
  fmt::print("Wrote {} in {:.1f} s\n", arguments.options.output, progress.GetElapsedSeconds());
}

} // namespace

void AddReconstructCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();
  auto & options = arguments->options;
  CLI::App & command = *app.add_subcommand("reconstruct", "Reconstruct a scan by filtered backprojection.");
  const auto addText = [&](const char * name, const char * type, const char * help,
                           const std::function<void(const std::string &)> & take) {
    return command.add_option_function<std::string>(name, take, help)->type_name(type);
  };
  AddConfigOption(command);
  command.add_option("-o,--output", options.output, "A .h5, .tif, .nrrd, .mha or .nii file, or DIR/ for TIFF slices")
    ->required();
  command
    .add_option_function<double>(
      "--tilt", [&](double degrees) { options.tilt = Radians(degrees); }, "The axis's tilt (0 is tomography)")
    ->type_name("DEG")
    ->required();
  command.add_option("--center", options.center, "The axis's column (default: the middle)")->type_name("PX");
  command.add_option("--center-row", options.centerRow, "The row of z = 0 (default: the middle)")->type_name("PX");
  command
    .add_option_function<double>(
      "--roll", [&](double degrees) { options.roll = Radians(degrees); }, "The detector's roll")
    ->type_name("DEG");
  addText("--size", "NX,NY,NZ", "Voxels (default: the field of view)",
          [&](const auto & text) { options.size = ParseSize(text); });
  addText("--offset", "X,Y,Z", "The volume's middle, in pixels or ending in mm",
          [&](const auto & text) { options.offset = ParseLengths("--offset", text, false); });
  addText("--voxel-size", "S|SX,SY,SZ", "In pixels or ending in mm (default: the binning)",
          [&](const auto & text) { options.voxelSize = ParseLengths("--voxel-size", text, true); });
  addText("--filter", "NAME", "The ramp's window (default: ramp)", [&](const auto & name) {
    options.window = GetRampWindowsByName().at(name);
  })->check(CLI::IsMember(GetRampWindowsByName()));

  command.add_option("--preview", options.preview, "Also write three orthogonal slices")->type_name("OUT.png");
  command.add_option("--device", arguments->device, "An index or part of a name from 'lamino devices'");
  command.add_flag("--overwrite", options.overwrite, "Replace existing outputs");
  command.add_flag("--quiet", arguments->quiet, "Print only errors");
  AddScanOptions(command, options.scan);
  AddCorrectionOptions(command, options.corrections);
  command.callback([arguments] { Run(*arguments); });
}

} // namespace lamino::app
