// The corrections as ITK filters. Testing/Scans shows what they do to volumes.
#include "laminoBinningImageFilter.h"
#include "laminoFlatFieldCorrectionImageFilter.h"
#include "laminoPaganinImageFilter.h"
#include "laminoRingRemovalImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"
#include "laminoTestWindows.h"
#include "laminoZingerRemovalImageFilter.h"

#include <itkImageRegionIteratorWithIndex.h>

#include <numbers>

namespace lamino::testing
{
namespace
{

using Index = Image::IndexType;

Image::Pointer Paint(const Image::RegionType & region, const std::function<double(double, double, double)> & value)
{
  auto image = MakeImage(region);
  for (itk::ImageRegionIteratorWithIndex<Image> it(image, region); !it.IsAtEnd(); ++it)
    it.Set(static_cast<float>(value(it.GetIndex()[0], it.GetIndex()[1], it.GetIndex()[2])));
  return image;
}

class EveryKernelOfCorrections : public OnBothDevices
{
protected:
  template <typename TFilter>
  TFilter::Pointer Make(const Image * input) const
  {
    auto filter = TFilter::New();
    filter->SetDevice(m_Device);
    filter->SetInput(input);
    return filter;
  }

  /** The whole output, after checking that one piece of it is the same by itself. */
  static Image::Pointer RunWholeAndInPart(DeviceImageFilter<Image> & filter)
  {
    filter.UpdateOutputInformation();
    auto piece = filter.GetOutput()->GetLargestPossibleRegion();
    piece.ShrinkByRadius(1);
    filter.GetOutput()->SetRequestedRegion(piece);
    filter.Update();
    const Image::Pointer part = filter.GetOutput();
    part->DisconnectPipeline();
    part->SetRequestedRegion(piece);
    filter.UpdateLargestPossibleRegion();
    EXPECT_LT(CompareByIndex(*part, [&](const Index & at) { return filter.GetOutput()->GetPixel(at); }), 1e-6);
    return filter.GetOutput();
  }
};

TEST_P(EveryKernelOfCorrections, BlendsFlatsInTime)
{
  const std::vector<double> times{ 0.5, 0.5, 2.5, 4 };
  const std::vector<double> flats{ 900, 1100, 2000, 500 };
  const std::vector<double> beams{ 1000, 1250, 1750, 1500, 500, 500 };
  const auto filter =
    Make<FlatFieldCorrectionImageFilter<Image>>(MakeImage(Image::RegionType({ { 3, -2, 7 } }, { { 19, 3, 6 } }), 100));
  filter->SetFlats(Paint(Image::SizeType{ { 19, 3, 4 } }, [&](double, double, double frame) { return flats[frame]; }));
  filter->SetFlatTimes(times);
  EXPECT_LT(
    CompareByIndex(*RunWholeAndInPart(*filter), [&](const Index & at) { return std::log(beams[at[2] - 7] / 100); }),
    1e-6);
  filter->SetFlatTimes({ 1, 0, 2, 3 });
  EXPECT_THAT(GetError([&] { filter->Update(); }), HasSubstr("in order"));
}

TEST_P(EveryKernelOfCorrections, ScalesEachViewToItsAirColumns)
{
  const auto truth = [](double u, double v) { return u < 5 ? 0 : 0.01 * (u + v + 2); };
  const auto filter = Make<FlatFieldCorrectionImageFilter<Image>>(
    Paint(Image::RegionType({ { 3, -2, 7 } }, { { 19, 14, 3 } }),
          [&](double u, double v, double view) { return view / 10 * std::exp(-truth(u, v)); }));
  filter->InputIsTransmissionOn();
  filter->SetAirColumns({ { 0, 2 } });
  EXPECT_LT(CompareByIndex(*RunWholeAndInPart(*filter), [&](const Index & at) { return truth(at[0], at[1]); }), 1e-5);
}

TEST_P(EveryKernelOfCorrections, ReplacesOnlyZingersAboveTheThreshold)
{
  const Image::RegionType region({ { -4, 2, 1 } }, { { 21, 6, 3 } });
  const auto views = MakeImage(region, 1);
  const auto expected = MakeImage(region, 1);
  views->SetPixel({ { -4, 2, 1 } }, -2);
  views->SetPixel({ { 5, 4, 2 } }, -std::log(std::exp(-1.0F) + 0.21F));
  for (const auto & image : { views, expected })
  {
    image->SetPixel({ { 9, 4, 2 } }, -std::log(std::exp(-1.0F) + 0.19F));
    image->SetPixel({ { 12, 4, 2 } }, 5);
  }
  const auto filter = Make<ZingerRemovalImageFilter>(views);
  EXPECT_EQ(Compare(*RunWholeAndInPart(*filter), *expected), 0);
  EXPECT_EQ(filter->CountReplacedPixels(), 2U);
}

TEST_P(EveryKernelOfCorrections, BinsAndKeepsPositions)
{
  const auto ramp = [](double u, double v, double view) { return u + 100 * v + 1000 * view; };
  const auto filter = Make<BinningImageFilter>(Paint(Image::RegionType({ { 5, -3, 2 } }, { { 23, 10, 3 } }), ramp));
  filter->SetFactor(3);
  const auto binned = RunWholeAndInPart(*filter);
  EXPECT_EQ(binned->GetLargestPossibleRegion().GetSize(), (Image::SizeType{ { 7, 3, 3 } }));
  EXPECT_LT(CompareByPosition(*binned, [&](const Point & at) { return ramp(at[0], at[1], at[2]); }), 1e-6);
  EXPECT_EQ(filter->ToOutputIndex(0, 9), 1);
}

TEST_P(EveryKernelOfCorrections, UndoesTheTransportOfIntensityForAGaussian)
{
  constexpr double variance = 4;
  const auto blob = [](double u, double v, double view) {
    return 0.1 * (view + 1) * std::exp(-(std::pow(u - 10, 2) + std::pow(v - 10, 2)) / 2 / variance);
  };
  // Distance * delta / mu, in square pixels of 1 micrometre.
  const double strength = 30 * 1.23984198e-6 / 25 * 10 / (4 * std::numbers::pi) / 1e-6;
  const Image::SizeType size{ { 21, 21, 3 } };
  const auto views = Paint(size, [&](double u, double v, double view) {
    const double laplacian = ((std::pow(u - 10, 2) + std::pow(v - 10, 2)) / variance - 2) / variance * blob(u, v, view);
    return -std::log(1 - blob(u, v, view) + strength * laplacian);
  });
  views->SetSpacing(std::array{ 0.004, 0.004, 1.0 }.data());
  const auto filter = Make<PaganinImageFilter>(views);
  filter->SetDeltaOverBeta(10);
  filter->SetEnergy(25);
  // By Fresnel's scaling theorem, that is 30 mm behind pixels of 1 micrometre.
  filter->SetPropagationDistance(120);
  filter->SetMagnification(4);
  EXPECT_LT(CompareByIndex(*RunWholeAndInPart(*filter),
                           [&](const Index & at) { return -std::log(1 - blob(at[0], at[1], at[2])); }),
            1e-4);
}

TEST_P(EveryKernelOfCorrections, RemovesEachKindOfStripe)
{
  const auto clean = [](double u, double v, double view) {
    return 1 + 0.05 * u + 0.1 * v + 0.5 * std::sin(2.4 * std::floor((view + 1) / 4));
  };
  const auto views =
    Paint(Image::RegionType({ { 2, 5, -1 } }, { { 43, 3, 64 } }), [&](double u, double v, double view) {
      const double offset = u == 8 && v == 6 ? 0.02 : 0;
      const double inDarkViews = u == 20 && std::sin(2.4 * std::floor((view + 1) / 4)) > 0.9 ? 0.008 : 0;
      const double erratic = u == 35 ? std::sin(7 * view) : 0;
      return clean(u, v, view) + offset + inDarkViews + erratic;
    });
  const auto filter = Make<RingRemovalImageFilter>(views);
  const auto getError = [&] {
    return CompareByIndex(*RunWholeAndInPart(*filter), [&](const Index & at) { return clean(at[0], at[1], at[2]); });
  };
  EXPECT_LT(getError(), 1e-5);
  // The offset, the column that is off in dark views, and the erratic one.
  EXPECT_EQ(filter->GetReport().shiftedPixels, 1U + 3U);
  EXPECT_NEAR(filter->GetReport().largestShift, 0.02, 1e-4);
  EXPECT_EQ(filter->GetReport().interpolatedPixels, 3U);
  filter->SetMethod(RingMethod::Mean);
  EXPECT_THAT(getError(), ::testing::AllOf(::testing::Gt(1e-4), ::testing::Lt(1e-3)));
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernelOfCorrections, ::testing::Bool(), OnBothDevices::Name);

TEST(ZingerRemoval, CountsInPartsToo)
{
  const auto views = MakeImage(Image::SizeType{ { 40, 30, 20 } }, 1);
  for (long view = 0; view < 20; ++view)
    views->SetPixel({ { 2 * view, view + 5, view } }, -2);
  const auto filter = ZingerRemovalImageFilter::New();
  filter->SetDevice(OpenVariant([](DeviceInfo & info) { info.maxAllocation = 20000; }));
  filter->SetInput(views);
  filter->Update();
  EXPECT_EQ(filter->CountReplacedPixels(), 20U);
}

TEST(RingRemoval, MeasuresOnceWhenStreamedAndAgainWhenItsInputChanges)
{
  const auto views = MakeImage(Image::SizeType{ { 32, 8, 70 } }, 1);
  const auto device = OpenVariant([](DeviceInfo & info) { info.maxAllocation = 100000; });
  // Its output changes with every request, which is no change to the scan.
  auto before = BinningImageFilter::New();
  before->SetDevice(device);
  before->SetFactor(1);
  before->SetInput(views);
  auto rings = RingRemovalImageFilter::New();
  rings->SetDevice(device);
  rings->SetInput(before->GetOutput());
  for (const long column : { 7, 20 })
  {
    for (long view = 0; view < 70; ++view)
      views->SetPixel({ { column, 3, view } }, 1.1F);
    views->Modified();
    const std::size_t uploads = device->GetStatistics().uploads;
    for (long first = 0; first < 70; first += 14)
    {
      rings->GetOutput()->SetRequestedRegion({ { { 0, 0, first } }, { { 32, 8, 14 } } });
      rings->Update();
      EXPECT_LT(CompareByIndex(*rings->GetOutput(), [](const Index &) { return 1; }), 1e-5);
    }
    // Two steps of 16 sectors, and the five pieces.
    EXPECT_EQ(device->GetStatistics().uploads - uploads, 2 * 16 + 5U);
  }
}

} // namespace
} // namespace lamino::testing
