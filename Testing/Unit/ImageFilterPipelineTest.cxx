#include "laminoFactories.h"
#include "laminoKernelImageFilter.h"
#include "laminoSeparableConvolutionImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestWindows.h"

#include <itkStreamingImageFilter.h>

#include <future>

namespace lamino::testing
{
namespace
{

using StockMedian = itk::MedianImageFilter<Image, Image>;
using StockGaussian = itk::DiscreteGaussianImageFilter<Image, Image>;

template <typename TMedian = MedianImageFilter<Image>, typename TGaussian = DiscreteGaussianImageFilter<Image>>
struct Chain
{
  explicit Chain(const Image * input)
  {
    median->SetInput(input);
    gaussian->SetInput(median->GetOutput());
    gaussian->SetVariance(1.0);
  }

  TMedian::Pointer median = TMedian::New();
  TGaussian::Pointer gaussian = TGaussian::New();
};

class ImageFilterPipeline : public ::testing::Test
{
protected:
  static Image::Pointer MakeInput() { return MakeNoise(Image::SizeType{ { 35, 21, 19 } }); }

  Image::Pointer m_Expected = testing::Run(Chain<StockMedian, StockGaussian>(MakeInput()).gaussian);
  Device::Statistics & m_Statistics = Device::GetDefault()->GetStatistics();
  std::size_t m_Uploads = m_Statistics.uploads;
  std::size_t m_Downloads = m_Statistics.downloads;
};

TEST_F(ImageFilterPipeline, CostsOneUploadAndCanFork)
{
  const Chain chain(MakeInput());
  chain.gaussian->Update();
  EXPECT_EQ(m_Statistics.uploads - m_Uploads, 1U);
  EXPECT_EQ(m_Statistics.downloads - m_Downloads, 2U);
  EXPECT_LT(Compare(*chain.gaussian->GetOutput(), *m_Expected), 1e-6);

  auto stock = StockGaussian::New();
  stock->SetInput(chain.median->GetOutput());
  stock->SetVariance(1.0);
  EXPECT_EQ(Compare(*testing::Run(stock), *m_Expected), 0);
}

TEST_F(ImageFilterPipeline, GivesTheSamePixelsStreamedOrInParts)
{
  const auto whole = testing::Run(Chain(MakeInput()).gaussian);
  const Chain streamed(MakeInput());
  auto streamer = itk::StreamingImageFilter<Image, Image>::New();
  streamer->SetInput(streamed.gaussian->GetOutput());
  streamer->SetNumberOfStreamDivisions(5);
  EXPECT_EQ(Compare(*testing::Run(streamer), *whole), 0);

  const Chain split(MakeInput());
  const auto small = OpenVariant([](DeviceInfo & info) { info.globalMemory = 200000; });
  split.median->SetDevice(small);
  split.gaussian->SetDevice(small);
  EXPECT_EQ(Compare(*testing::Run(split.gaussian), *whole), 0);
  EXPECT_GT(small->GetStatistics().uploads, 4U);
}

TEST_F(ImageFilterPipeline, RunsOnSeveralThreads)
{
  std::vector<std::future<void>> threads(4);
  for (auto & thread : threads)
    thread = std::async(std::launch::async, [&] {
      for (int repeat = 0; repeat < 10; ++repeat)
        EXPECT_LT(Compare(*testing::Run(Chain(MakeInput()).gaussian), *m_Expected), 1e-6);
    });
  for (auto & thread : threads)
    thread.get();
}

TEST_F(ImageFilterPipeline, OfStockFiltersRunsOnTheDeviceOnceTheFactoriesAreRegistered)
{
  RegisterFactories();
  RegisterFactories();
  const Chain<StockMedian, StockGaussian> chain(MakeInput());
  chain.gaussian->Update();
  EXPECT_EQ(m_Statistics.uploads - m_Uploads, 2U);
  EXPECT_LT(Compare(*chain.gaussian->GetOutput(), *m_Expected), 1e-6);
  EXPECT_EQ(chain.median->GetOutput()->GetPixelContainer()->Size(), 35U * 21 * 19);

  // ITK's own taps are NaN here.
  chain.gaussian->SetVariance(720.0);
  chain.gaussian->GetOutput()->SetRequestedRegion(Image::SizeType{ { 2, 2, 2 } });
  chain.gaussian->Update();
  EXPECT_TRUE(std::isfinite(chain.gaussian->GetOutput()->GetPixel({ { 1, 1, 1 } })));

  itk::ObjectFactoryBase::UnRegisterFactory(itk::ObjectFactoryBase::GetRegisteredFactories().back());
  const std::size_t uploads = m_Statistics.uploads;
  Chain<StockMedian, StockGaussian>(MakeInput()).gaussian->Update();
  EXPECT_EQ(m_Statistics.uploads, uploads);
}

/** Registers the factories while it lives, for a default device that `change` has made weaker. */
class WeakDropIn
{
public:
  explicit WeakDropIn(const std::function<void(DeviceInfo &)> & change)
  {
    Device::SetDefault(OpenVariant(change));
    RegisterFactories();
  }
  WeakDropIn(const WeakDropIn &) = delete;
  WeakDropIn & operator=(const WeakDropIn &) = delete;
  ~WeakDropIn()
  {
    itk::ObjectFactoryBase::UnRegisterFactory(itk::ObjectFactoryBase::GetRegisteredFactories().back());
    Device::SetDefault(m_Usual);
  }

private:
  Device::Pointer m_Usual = Device::GetDefault();
};

template <typename TPixel>
std::vector<TPixel> RunStockChain()
{
  using Plane = itk::Image<TPixel, 2>;
  std::mt19937_64 random(1);
  auto median = itk::MedianImageFilter<Plane, Plane>::New();
  median->SetInput(MakeRandomImage<TPixel, 2>({ { 19, 18 } }, random));
  auto gaussian = itk::DiscreteGaussianImageFilter<Plane, Plane>::New();
  gaussian->SetInput(median->GetOutput());
  gaussian->SetVariance(2.0);
  auto streamer = itk::StreamingImageFilter<Plane, Plane>::New();
  streamer->SetInput(gaussian->GetOutput());
  streamer->SetNumberOfStreamDivisions(3);
  const auto output = Run(streamer);
  return { output->GetBufferPointer(), output->GetBufferPointer() + 19 * 18 };
}

TEST(Factories, LeaveToItkWhatTheDeviceCannotRun)
{
  const auto doubles = RunStockChain<double>();
  const auto integers = RunStockChain<int>();
  {
    const WeakDropIn withoutFp64([](DeviceInfo & info) { info.hasFp64 = false; });
    EXPECT_EQ(RunStockChain<double>(), doubles);
    EXPECT_EQ(RunStockChain<int>(), integers);
    EXPECT_EQ(Device::GetDefault()->GetStatistics().downloads, 3U) << "the median of integers needs no fp64";
  }
  const WeakDropIn withoutRoom([](DeviceInfo & info) { info.maxAllocation = 8; });
  EXPECT_EQ(RunStockChain<double>(), doubles);
  const ScopedVariable choice("LAMINO_DEVICE", "no such device");
  Device::SetDefault(nullptr);
  EXPECT_EQ(RunStockChain<double>(), doubles);
}

TEST(Factories, LeaveToItkAWindowPastTheLimitButStopWhenAborted)
{
  const WeakDropIn dropIn([](DeviceInfo &) {});
  auto median = StockMedian::New();
  const auto pixel = MakeNoise(Image::SizeType::Filled(1));
  median->SetInput(pixel);
  median->SetRadius({ { 2048, 2048, 0 } });
  EXPECT_EQ(Compare(*testing::Run(median), *pixel), 0);

  median->SetRadius(1);
  std::size_t aborts = 0;
  median->AddObserver(itk::ProgressEvent(), [&](const auto &) {
    ++aborts;
    throw itk::ProcessAborted();
  });
  EXPECT_THROW(median->Update(), itk::ProcessAborted);
  EXPECT_EQ(aborts, 1U);
}

class ForwardDifference : public KernelImageFilter<itk::Image<std::uint8_t, 2>, itk::Image<float, 2>>
{
public:
  using Self = ForwardDifference;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);

protected:
  NeighborhoodOperation MakeOperation() const override
  {
    const char * text = "#include \"UserFilter.cl\"\n"
                        "kernel void difference(FILTER_PARAMETERS, float gain) { WRITE(gain * (READ(RADIUS_X, -1, 0) - "
                        "READ(0, 0, 0))); }";
    return RunKernel(ProgramSource::Text("difference", text), "difference", 0.5F);
  }
};

/** See EveryKernelTest.cxx. */
using EveryKernelForImages = OnBothDevices;

TEST_P(EveryKernelForImages, RunsAUsersKernel)
{
  const auto image = MakeRandomImage<std::uint8_t, 2>({ { 19, 18 } }, m_Random);
  auto filter = ForwardDifference::New();
  filter->SetDevice(m_Device);
  filter->SetInput(image);
  const auto expected = [&](const auto & at) {
    return 0.5 * (image->GetPixel({ { std::min(at[0] + 1, 15L), std::max(at[1] - 1, -3L) } }) - image->GetPixel(at));
  };
  ExpectOutput(*filter, expected, 0, m_Random);
}

TEST_P(EveryKernelForImages, FindsMedians)
{
  const auto image = MakeRandomImage<float, 3>({ { 19, 5, 1 } }, m_Random);
  for (const itk::Size<3> radius :
       { itk::Size<3>{ { 1, 1, 1 } }, itk::Size<3>{ { 20, 2, 1 } }, itk::Size<3>{ { 1, 4, 8 } } })
  {
    auto ours = MedianImageFilter<Image>::New();
    ours->SetDevice(m_Device);
    ours->SetInput(image);
    ours->SetRadius(radius);
    auto stock = StockMedian::New();
    stock->SetInput(image);
    stock->SetRadius(radius);
    ExpectOutputOf(*ours, *stock, 0, m_Random);
  }
}

TEST_P(EveryKernelForImages, Convolves)
{
  const auto image = MakeRandomImage<float, 3>({ { 37, 3, 2 } }, m_Random);
  for (const long taps : { 3, 11, 103 })
  {
    // Moves the image by one pixel on each axis.
    std::vector<double> shift(taps);
    shift[taps / 2 + 1] = 1;
    auto filter = SeparableConvolutionImageFilter<Image>::New();
    filter->SetDevice(m_Device);
    filter->SetInput(image);
    filter->SetTaps(shift);
    const auto expected = [&](const auto & at) {
      return image->GetPixel({ { std::max(at[0] - 1, -3L), std::max(at[1] - 1, -3L), std::max(at[2] - 1, -3L) } });
    };
    ExpectOutput(*filter, expected, 0, m_Random);
  }
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernelForImages, ::testing::Bool(), OnBothDevices::Name);

} // namespace
} // namespace lamino::testing
