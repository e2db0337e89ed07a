// Times each filter with data on the device, on images of many shapes and, for the image filters, of every pixel type.
// Each result is checked.
#include "laminoArithmetic.h"
#include "laminoMedianImageFilter.h"
#include "laminoSeparableConvolutionImageFilter.h"
#include "laminoTrials.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace
{

using namespace lamino;

struct Feature
{
  std::string name;
  std::function<Trial(const TrialMaker &)> make;
  double tolerance;
  /** The check needs this many pixels on each axis. */
  std::array<std::size_t, 3> least{ 1, 1, 1 };
  bool countsViews = false;
};

std::vector<Feature> ListFeatures()
{
  const auto bind = [](auto make, auto... arguments) {
    return [=](const TrialMaker & maker) { return (maker.*make)(arguments...); };
  };
  const auto solve = [&](double tilt, double roll, bool isCone) {
    return bind(&TrialMaker::Solver, Algorithm::Cgls, 2, Radians(tilt), Radians(roll), isCone);
  };
  const std::array<std::size_t, 3> any{ 1, 1, 1 };
  const std::array<std::size_t, 3> forBell{ 24, 24, 24 };
  // Two iterations only get closer to the truth than zero is.
  return { { "flat-field", &TrialMaker::FlatField, 1e-5 },
           { "zingers", &TrialMaker::Zingers, 2e-3, { 3, 3, 1 } },
           { "rings", &TrialMaker::Rings, 5e-3, { 24, 1, 16 } },
           { "paganin", &TrialMaker::Paganin, 1e-3, { 24, 1, 1 } },
           { "binning", &TrialMaker::Binning, 1e-5, { 3, 3, 1 } },
           { "ramp", &TrialMaker::Ramp, 1e-5 },
           { "median-3", bind(&TrialMaker::Median, 1), 0 },
           { "median-25", bind(&TrialMaker::Median, 12), 0 },
           { "convolution", bind(&TrialMaker::Convolution, 3), 1e-5 },
           { "back", bind(&TrialMaker::Backprojection, 0, false), 1e-4, any, true },
           { "back-roll", bind(&TrialMaker::Backprojection, Radians(1), false), 1e-4, any, true },
           { "back-cone", bind(&TrialMaker::Backprojection, 0, true), 1e-4, any, true },
           { "forward", bind(&TrialMaker::Projection, Radians(30)), 0.03, forBell, true },
           { "forward-tilt60", bind(&TrialMaker::Projection, Radians(60)), 0.03, forBell, true },
           { "cgls", solve(30, 0, false), 0.9, forBell, true },
           { "cgls-tilt60", solve(60, 0, false), 0.99, forBell, true },
           { "cgls-roll", solve(30, 1, false), 0.9, forBell, true },
           { "cgls-cone", solve(30, 0, true), 0.9, forBell, true } };
}

void TimeShapes(const Feature & feature, std::size_t side)
{
  const std::size_t pixels = side * side * side;
  const auto across = [&](std::size_t rest) { return static_cast<std::size_t>(std::sqrt(pixels / rest)); };
  const std::vector<itk::Size<3>> shapes{ { { side, side, side } },
                                          { { side + 3, side - 7, side + 1 } },
                                          { { side * 15 / 32, side * 15 / 32, side * 15 / 32 } },
                                          { { across(24), across(24), 24 } },
                                          { { across(feature.countsViews ? 16 : 1),
                                              across(feature.countsViews ? 16 : 1), 1 } },
                                          { { 32, 32, std::min<std::size_t>(pixels / 1024, 16384) } },
                                          { { across(1), 1, across(1) } } };
  fmt::print("{:<15}", feature.name);
  for (const auto & size : shapes)
  {
    // A volume of one row is no volume that anyone reconstructs.
    if (size[0] < feature.least[0] || size[1] < std::max<std::size_t>(feature.least[1], feature.countsViews ? 2 : 1) ||
        size[2] < feature.least[2])
    {
      fmt::print("{:>9}", "");
      continue;
    }
    const TrialMaker maker{ Device::GetDefault(), size, 64 };
    const Trial trial = feature.make(maker);
    const auto work = static_cast<double>(size[0] * size[1] * size[2] * (feature.countsViews ? maker.views : 1));
    fmt::print("{:>9.3g}", work / TimeFilter(*trial.filter, 3) * 1e-9);
    if (const double error = std::apply(MeasureError, trial.Sample()); !(error <= feature.tolerance))
      throw std::runtime_error(fmt::format("\nThe error is {} at {}.", error, fmt::join(size, " x ")));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

/** A row's ramp passes both filters unchanged. */
template <typename TPixel>
void TimeType(std::size_t side)
{
  using Image = itk::Image<TPixel, 2>;
  const auto image = Image::New();
  image->SetRegions(itk::Size<2>::Filled(side));
  image->Allocate();
  for (std::size_t pixel = 0; pixel < side * side; ++pixel)
    image->GetBufferPointer()[pixel] = static_cast<TPixel>(pixel % side % 100);
  auto upload = SeparableConvolutionImageFilter<Image>::New();
  upload->SetInput(image);
  const auto time = [&](DeviceImageFilter<Image> & filter) {
    filter.SetInput(upload->GetOutput());
    const double seconds = TimeFilter(filter, 3);
    filter.DownloadOutput();
    if (std::abs(static_cast<double>(filter.GetOutput()->GetPixel({ { 20, 7 } })) - 20) > 1e-4)
      throw std::runtime_error("A result is wrong.");
    fmt::print("{:>11.3g}", static_cast<double>(side * side) / seconds * 1e-9);
  };
  fmt::print("{:<8}", GetTypename(typeid(TPixel)));
  for (const int radius : { 1, 3, 12 })
  {
    auto median = MedianImageFilter<Image>::New();
    median->SetRadius(radius);
    time(*median);
  }
  auto convolve = SeparableConvolutionImageFilter<Image>::New();
  convolve->SetTaps(std::vector(9, 1.0 / 9));
  time(*convolve);
  fmt::print("\n");
}

template <typename... TPixels>
void TimeTypes(std::size_t side)
{
  fmt::print("{:<8}{:>11}{:>11}{:>11}{:>11}\n", "", "median-3", "median-7", "median-25", "convolution");
  (TimeType<TPixels>(side), ...);
}

} // namespace

int main(int argc, char ** argv)
try
{
  std::size_t side = 0;
  std::vector<std::string> names;
  CLI::App app("Rates in 10^9 pixels, or voxel updates from 64 views, per second.");
  app.add_option("side", side, "Of the cube. Most shapes have as many pixels.")
    ->required()
    ->check(CLI::Range(52, 1024));
  app.add_option("features", names, "Rows of the table, or 'types'. By default all.");
  CLI11_PARSE(app, argc, argv);
  const auto isChosen = [&](const std::string & name) { return names.empty() || std::ranges::count(names, name) > 0; };
  fmt::print("{}\n{:<15}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}\n", Device::GetDefault()->GetInfo().name, "", "cube", "odd",
             "tenth", "24 deep", "1 deep", "tall", "1 row");
  for (const Feature & feature : ListFeatures())
    if (isChosen(feature.name))
      TimeShapes(feature, side);
  if (isChosen("types"))
    TimeTypes<std::uint8_t, std::int16_t, std::int32_t, std::uint64_t, float, double>(
      static_cast<std::size_t>(std::pow(side, 1.5)));
  return 0;
}
catch (const std::exception & error)
{
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
