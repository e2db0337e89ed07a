// Times the median and the convolution through the public filters: with data on the device, and from host to host
// beside ITK's filters. Each result is checked at scattered pixels.
#include "laminoDiscreteGaussianImageFilter.h"
#include "laminoMedianImageFilter.h"
#include "laminoSeparableConvolutionImageFilter.h"
#include "laminoTestImages.h"
#include "laminoTiming.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <itkDiscreteGaussianImageFilter.h>
#include <itkIndexRange.h>
#include <itkMedianImageFilter.h>

#include <random>

namespace
{

using namespace lamino;
using namespace lamino::testing;

struct Sizes
{
  std::size_t plane;
  std::size_t cube;
};

template <typename TImage>
TImage::Pointer MakeRandom(const typename TImage::SizeType & size)
{
  using Pixel = TImage::PixelType;
  auto image = MakeImage<TImage>(size);
  std::uint64_t state = 1;
  std::generate_n(image->GetBufferPointer(), image->GetBufferedRegion().GetNumberOfPixels(), [&] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return std::is_integral_v<Pixel> ? static_cast<Pixel>(state >> 40U)
                                     : static_cast<Pixel>(static_cast<float>(state >> 40U) * 0x1p-24F);
  });
  return image;
}

/** Compares the last pixel and 100 others with `reduce` of their windows, in double. */
template <typename TImage>
void Check(const TImage & input,
           DeviceImageFilter<TImage> & filter,
           long radius,
           double tolerance,
           const std::function<double(std::vector<double> &)> & reduce)
{
  constexpr unsigned int dimension = TImage::ImageDimension;
  filter.UpdateOnDevice();
  filter.DownloadOutput();
  const TImage & output = *filter.GetOutput();
  const auto last = input.GetBufferedRegion().GetUpperIndex();
  std::mt19937_64 random(1);
  for (int sample = 0; sample <= 100; ++sample)
  {
    auto at = last;
    for (unsigned int axis = 0; axis < dimension && sample > 0; ++axis)
      at[axis] = static_cast<long>(random() % (last[axis] + 1));
    std::vector<double> window;
    for (auto index : itk::ZeroBasedIndexRange<dimension>(TImage::SizeType::Filled(2 * radius + 1)))
    {
      for (unsigned int axis = 0; axis < dimension; ++axis)
        index[axis] = std::clamp(at[axis] + index[axis] - radius, 0L, last[axis]);
      window.push_back(input.GetPixel(index));
    }
    if (!(std::abs(output.GetPixel(at) - reduce(window)) <= tolerance))
      throw std::runtime_error(fmt::format("The result is wrong at {}", fmt::join(at, ", ")));
  }
}

double GetMedian(std::vector<double> & window)
{
  std::ranges::sort(window);
  return window[window.size() / 2];
}

template <typename TFilter>
double MeasureRate(TFilter & filter, int runs, void (TFilter::*update)())
{
  const double seconds = TimeBestOf(runs, [&] {
    filter.Modified();
    (filter.*update)();
  });
  return static_cast<double>(filter.GetOutput()->GetBufferedRegion().GetNumberOfPixels()) / seconds * 1e-9;
}

template <typename TPixel, unsigned int VDimension>
void TimeOnDevice(std::size_t side, const std::vector<long> & medianRadii)
{
  using ImageType = itk::Image<TPixel, VDimension>;
  using Filter = DeviceImageFilter<ImageType>;
  const auto input = MakeRandom<ImageType>(ImageType::SizeType::Filled(side));
  // UpdateOnDevice() leaves any filter's output there.
  auto upload = SeparableConvolutionImageFilter<ImageType>::New();
  upload->SetInput(input);
  fmt::print("{}D {:<7} median", VDimension, GetTypename(typeid(TPixel)));
  for (const long radius : medianRadii)
  {
    auto median = MedianImageFilter<ImageType>::New();
    median->SetInput(upload->GetOutput());
    median->SetRadius(radius);
    const double first = TimeBestOf(0, [&] { median->UpdateOnDevice(); });
    fmt::print("  {}: {:.4g} ({:.1f} s)", 2 * radius + 1,
               MeasureRate<Filter>(*median, radius < 7 ? 5 : 1, &Filter::UpdateOnDevice), first);
    Check(*input, *median, radius, 0, GetMedian);
  }
  fmt::print("\n{}D {:<7} convolution", VDimension, GetTypename(typeid(TPixel)));
  for (const long radius : { 2, 6, 15 })
  {
    auto convolve = SeparableConvolutionImageFilter<ImageType>::New();
    convolve->SetInput(upload->GetOutput());
    convolve->SetTaps(std::vector(2 * radius + 1, 1 / static_cast<double>(2 * radius + 1)));
    fmt::print("  radius {}: {:.4g}", radius, MeasureRate<Filter>(*convolve, 5, &Filter::UpdateOnDevice));
    Check(*input, *convolve, radius, std::is_integral_v<TPixel> ? 0.52 : 1e-5, [](const auto & window) {
      return std::accumulate(window.begin(), window.end(), 0.0) / static_cast<double>(window.size());
    });
  }
  fmt::print("\n");
  std::fflush(stdout);
}

/** Each run has a new filter, so it also pays for its output's memory. */
template <typename TOurs, typename TStock, typename TSetUp>
void TimeBesideItk(const std::string & name, std::size_t side, const TSetUp & setUp)
{
  using ImageType = TOurs::InputImageType;
  const auto input = MakeRandom<ImageType>(ImageType::SizeType::Filled(side));
  const auto pixels = input->GetBufferedRegion().GetNumberOfPixels();
  std::vector<typename ImageType::Pointer> outputs;
  const auto run = [&](const auto & filter) {
    filter->SetInput(input);
    setUp(*filter);
    outputs.push_back(Run(filter));
  };
  const double stock = TimeBestOf(0, [&] { run(TStock::New()); });
  const double ours = TimeBestOf(3, [&] { run(TOurs::New()); });
  if (!std::equal(outputs[0]->GetBufferPointer(), outputs[0]->GetBufferPointer() + pixels,
                  outputs.back()->GetBufferPointer(),
                  [](float expected, float actual) { return std::abs(expected - actual) <= 1e-5; }))
    throw std::runtime_error(name + " differs from ITK's");
  fmt::print("host to host {}D side {:<5} {:<9} {:8.3f} ms, ITK {:9.3f} ms, ratio {:.1f}\n", ImageType::ImageDimension,
             side, name, ours * 1e3, stock * 1e3, stock / ours);
}

template <unsigned int VDimension>
void TimeHostToHost(std::size_t side)
{
  using ImageType = itk::Image<float, VDimension>;
  for (const int radius : { 1, 2 })
    TimeBesideItk<MedianImageFilter<ImageType>, itk::MedianImageFilter<ImageType, ImageType>>(
      fmt::format("median {}", 2 * radius + 1), side, [&](auto & filter) { filter.SetRadius(radius); });
  TimeBesideItk<DiscreteGaussianImageFilter<ImageType>, itk::DiscreteGaussianImageFilter<ImageType, ImageType>>(
    "gaussian", side, [](auto & filter) { filter.SetVariance(4.0); });
}

void CheckPast32Bits()
{
  using ImageType = itk::Image<std::uint8_t, 3>;
  const auto input = MakeRandom<ImageType>({ { 2051, 2049, 1031 } });
  auto median = MedianImageFilter<ImageType>::New();
  median->SetInput(input);
  Check(*input, *median, 1, 0, GetMedian);
  auto convolve = SeparableConvolutionImageFilter<ImageType>::New();
  convolve->SetInput(input);
  convolve->SetTaps({ 0, 0, 1 });
  Check(*input, *convolve, 1, 0, [](const auto & window) { return window.front(); });
  fmt::print("The median and the convolution are right on {} pixels\n", input->GetBufferedRegion().GetNumberOfPixels());
}

} // namespace

int main(int argc, char ** argv)
try
{
  std::vector<std::string> parts{ "device", "host" };
  CLI::App app("Image filter speed. Rates are 10^9 pixels per second, with the time of the first use in brackets.");
  app.add_option("parts", parts, "What to run")
    ->check(CLI::IsMember({ "device", "host", "call", "huge", "tiny" }))
    ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  const DeviceInfo & device = Device::GetDefault()->GetInfo();
  fmt::print("{}, {} compute units\n", device.name, device.computeUnits);
  const Sizes sizes = device.isGpu ? Sizes{ 8192, 512 } : Sizes{ 1024, 128 };
  const std::vector<long> radii{ 1, 2, 3, 4, 7, 15 };
  for (const std::string & part : parts)
  {
    if (part == "tiny")
      TimeOnDevice<float, 2>(40, { 1 });
    if (part == "huge")
      CheckPast32Bits();
    if (part == "device")
    {
      TimeOnDevice<std::uint8_t, 2>(sizes.plane, radii);
      TimeOnDevice<std::uint16_t, 2>(sizes.plane, radii);
      TimeOnDevice<float, 2>(sizes.plane, radii);
      TimeOnDevice<std::uint16_t, 3>(sizes.cube, { 1, 2 });
      TimeOnDevice<float, 3>(sizes.cube, { 1, 2 });
    }
    if (part == "host" || part == "call")
      TimeHostToHost<2>(256);
    if (part == "host")
    {
      TimeHostToHost<2>(device.isGpu ? sizes.plane : 2 * sizes.plane);
      TimeHostToHost<3>(device.isGpu ? 384 : sizes.cube);
    }
  }
  return 0;
}
catch (const std::exception & error)
{
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
