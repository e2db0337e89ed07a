#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "laminoConvolution.h"
#include "laminoError.h"
#include "laminoFileFiltering.h"
#include "laminoFileNames.h"
#include "laminoMedian.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct Arguments
{
  std::string input;
  std::string output;
  /** The radii, sigmas or taps. */
  std::string values;
  std::string axes;
  Border border = Border::Replicate;
  bool separable = false;
  std::string device;
  bool overwrite = false;
  bool quiet = false;
};

const std::map<std::string, Border> & GetBorders()
{
  static const std::map<std::string, Border> borders{ { "replicate", Border::Replicate },
                                                      { "constant", Border::Constant },
                                                      { "mirror", Border::Mirror },
                                                      { "periodic", Border::Periodic } };
  return borders;
}

std::size_t CountAxes(const ImageFile & image)
{
  return std::min(image.GetDimension(), 3U);
}

template <typename TNumber>
std::vector<TNumber> ParseList(const char * option, const std::string & text, const char * what)
try
{
  std::vector<TNumber> numbers;
  for (const std::string & item : SplitList(text))
    numbers.push_back(ParseNumber<TNumber>(item, what));
  return numbers;
}
catch (const itk::ExceptionObject & error)
{
  throw CLI::ValidationError(option, error.GetDescription());
}

/** One value for all of the image's axes, or one for each. */
template <typename TNumber>
std::array<TNumber, 3> ParsePerAxis(const char * option,
                                    const std::string & text,
                                    const char * what,
                                    const ImageFile & image)
{
  const auto values = ParseList<TNumber>(option, text, what);
  if (values.size() != 1 && values.size() != CountAxes(image))
    Fail(fmt::format("{} has {} values, but the image has {} axes. Give one for all, or one for each.", option,
                     values.size(), CountAxes(image)));
  std::array<TNumber, 3> perAxis{};
  for (std::size_t axis = 0; axis < CountAxes(image); ++axis)
    perAxis[axis] = values[values.size() == 1 ? 0 : axis];
  return perAxis;
}

NeighborhoodOperation DescribeMedian(const Arguments & arguments, const ImageFile & image)
{
  const auto radius = ParsePerAxis<std::size_t>("--radius", arguments.values, "a number of pixels", image);
  return (arguments.separable ? MakeSeparableMedian : MakeMedian)(image.GetComponentType(), image.GetComponentType(),
                                                                  radius);
}

std::array<double, 3> FindSigmasInPixels(const Arguments & arguments, const ImageFile & image)
{
  constexpr double maxSigma = 1e5;
  const auto sigmas = ParsePerAxis<double>("--sigma", arguments.values, "a length", image);
  std::array<double, 3> pixels{};
  for (std::size_t axis = 0; axis < CountAxes(image); ++axis)
  {
    pixels[axis] = sigmas[axis] / std::abs(image.GetSpacing()[axis]);
    if (!(pixels[axis] >= 0 && pixels[axis] <= maxSigma))
      Fail(fmt::format("A sigma of {} is {:g} pixels at a spacing of {}, but must be from 0 to {}.", sigmas[axis],
                       pixels[axis], image.GetSpacing()[axis], maxSigma));
  }
  return pixels;
}

void PrintSigmas(const Arguments & arguments, const ImageFile & image)
{
  const auto show = [&](const std::array<double, 3> & values) {
    return fmt::format("{:.4g}", fmt::join(values.begin(), values.begin() + CountAxes(image), " x "));
  };
  const Calibration & calibration = image.GetCalibration();
  fmt::print("Sigma is {} pixels, at a spacing of {}{}\n", show(FindSigmasInPixels(arguments, image)),
             show(calibration.spacing),
             calibration.unit.empty() || calibration.unit == Calibration::NoUnit ? "" : " " + calibration.unit);
}

NeighborhoodOperation DescribeGaussian(const Arguments & arguments, const ImageFile & image)
{
  constexpr double itkDefaultError = 0.01;
  const auto sigmas = FindSigmasInPixels(arguments, image);
  SeparableKernel kernel;
  for (std::size_t axis = 0; axis < 3; ++axis)
    kernel.taps[axis] = MakeGaussianTaps(sigmas[axis] * sigmas[axis], itkDefaultError, SeparableKernel::MaxTaps);
  return MakeConvolution(image.GetComponentType(), image.GetComponentType(), kernel);
}

NeighborhoodOperation DescribeConvolution(const Arguments & arguments, const ImageFile & image)
{
  const std::string allAxes = std::string("xyz").substr(0, CountAxes(image));
  SeparableKernel kernel;
  kernel.border = arguments.border;
  for (const char name : arguments.axes.empty() ? allAxes : CLI::detail::to_lower(arguments.axes))
  {
    if (allAxes.find(name) == std::string::npos)
      Fail(fmt::format("--axes names '{}', but the image's axes are {}.", name, allAxes));
    kernel.taps[allAxes.find(name)] = ParseList<double>("--kernel", arguments.values, "a number");
  }
  return MakeConvolution(image.GetComponentType(), image.GetComponentType(), kernel);
}

using Describe = NeighborhoodOperation (*)(const Arguments &, const ImageFile &);

void Run(const Arguments & arguments, Describe describe)
{
  ProgressBar progress(arguments.quiet);
  const ImageFile input(arguments.input);
  const NeighborhoodOperation operation = describe(arguments, input);
  ImageFile::VerifyOutputName(arguments.output);
  VerifyNotAnInput(arguments.output, input.ListFiles());
  PendingOutput output(arguments.output, arguments.overwrite, static_cast<double>(input.GetBytes()));
  const auto device = Device::Open(arguments.device);
  if (describe == DescribeGaussian && !arguments.quiet)
    PrintSigmas(arguments, input);
  if (input.GetChannels() > 1 && !arguments.quiet)
    fmt::print("Each of the image's {} channels is filtered by itself\n", input.GetChannels());
  FilterFile(input, operation, device, output, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    fmt::print("Wrote {} in {:.1f} s on {}\n", arguments.output, progress.GetElapsedSeconds(), device->GetInfo().name);
}

} // namespace

void AddFilterCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<Arguments>();
  CLI::App & filter =
    *app.add_subcommand("filter", "Filter a volume, or an image in one of ITK's formats.")->require_subcommand(1);
  using Need = Option::Need;
  const auto add = [&](const char * name, const char * help, Describe describe, const OptionTable & own) {
    CLI::App & command = *filter.add_subcommand(name, help);
    AddConfigOption(command);
    AddOptions(command, { { "input", "PATH", "An image of up to three dimensions", "", Bind(arguments->input),
                            Need::Positional },
                          { "output", "OUT", "It gets the input's pixel type and geometry", "", Bind(arguments->output),
                            Need::Positional },
                          MakeDeviceOption(arguments->device),
                          MakeOverwriteOption(arguments->overwrite),
                          MakeQuietOption(arguments->quiet) });
    AddOptions(command, own);
    command.callback([arguments, describe] { Run(*arguments, describe); });
  };

  add("median", "The median of a box around each pixel.", DescribeMedian,
      { { "radius", "R[,RY[,RZ]]", "In pixels", "", Bind(arguments->values), Need::Required },
        { "separable", "", "A 1D median along each axis in turn", "", Bind(arguments->separable) } });
  add("gaussian", "ITK's discrete Gaussian.", DescribeGaussian,
      { { "sigma", "S[,SY[,SZ]]", "In the image's physical units", "", Bind(arguments->values), Need::Required } });
  add(
    "convolve", "A convolution along each axis.", DescribeConvolution,
    { { "kernel", "T0,T1,...", "The taps. Tap floor(n/2) is the origin.", "", Bind(arguments->values), Need::Required },
      { "axes", "AXES", "Some of xyz", "all", Bind(arguments->axes) },
      { "border", "NAME", "replicate, constant (which is 0), mirror or periodic", "replicate",
        BindName(arguments->border, GetBorders()) } });
}

} // namespace lamino::app
