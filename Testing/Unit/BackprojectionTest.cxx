#include "laminoArithmetic.h"
#include "laminoBackprojectionImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoTestWindows.h"
#include "laminoUfoParameters.h"
#include "laminoVolumeGrid.h"

#include <itkStreamingImageFilter.h>

#include <random>

namespace lamino::testing
{
namespace
{

class Backprojection : public OnBothDevices
{
protected:
  BackprojectionImageFilter::Pointer MakeFilter(const Image * volume) const
  {
    auto filter = BackprojectionImageFilter::New();
    filter->SetDevice(m_Device);
    filter->SetInput(volume);
    filter->SetProjections(m_Views);
    filter->SetGeometry(MakeGeometry(m_Setup));
    return filter;
  }

  double GetErrorOf(const Image & volume) const
  {
    const Stack stack(*m_Views);
    return CompareByPosition(volume, [&](const Point & point) { return Backproject(m_Setup, stack, point); });
  }

  static Image::Pointer MakeStartVolume()
  {
    auto volume = MakeNoise(Image::SizeType{ { 27, 25, 12 } }, 2);
    volume->SetOrigin(std::array{ -13.0, -12.0, -5.5 }.data());
    return volume;
  }

  Image::Pointer m_Views = MakeNoise(Image::SizeType{ { 31, 29, 21 } });
  testing::Setup m_Setup = MakeSetup(m_Views->GetBufferedRegion().GetSize(), 30);
};

TEST_P(Backprojection, MatchesFloat64)
{
  for (const Case & test :
       { Case{ "one of everything", { { 1, 1, 1 } }, { { 1, 1, 1 } } },
         Case{ "tiny", { { 3, 2, 2 } }, { { 2, 3, 2 } }, -20 },
         Case{ "tomography", { { 61, 9, 17 } }, { { 59, 61, 11 } }, 0 },
         Case{ "several blocks and launches", { { 71, 97, 300 } }, { { 19, 17, 131 } }, 20 },
         Case{
           "steep and off the detector", { { 41, 23, 19 } }, { { 70, 50, 33 } }, -61, 0, { 1, 1, 1 }, { 9, -7, 5 } },
         Case{ "unequal voxels", { { 53, 47, 19 } }, { { 37, 41, 23 } }, 45, 0, { 0.5, 1.3, 2.1 } },
         Case{ "nearly flat", { { 33, 35, 9 } }, { { 21, 19, 9 } }, 89.5 },
         Case{ "half a degree of roll", { { 65, 83, 19 } }, { { 37, 21, 70 } }, 30, 0.5 },
         Case{ "upside down", { { 45, 43, 19 } }, { { 37, 41, 23 } }, -30, 178 },
         Case{ "one row", { { 61, 1, 17 } }, { { 70, 67, 1 } }, 0, 0, { 1.3, 0.7, 1 } },
         Case{ "a wide slice of one row", { { 4001, 1, 8 } }, { { 4000, 9, 1 } }, 0 },
         Case{ "a slice far past one row", { { 301, 1, 8 } }, { { 2000, 9, 1 } }, 0 },
         Case{ "far out on a wide detector",
               { { 16001, 25, 8 } },
               { { 19, 21, 9 } },
               0,
               0,
               { 1, 1, 1 },
               { 5000, 5500, 0 } } })
    EXPECT_LT(GetBackprojectionError(test, m_Device), 1e-5) << test.name;
}

TEST_P(Backprojection, MatchesFloat64InRandomGeometries)
{
  std::mt19937 random(7);
  const auto size = [&](unsigned long limit) { return 3 + random() % limit; };
  const auto real = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 5; ++trial)
  {
    const Case test{ "",
                     { { size(70), size(70), size(20) } },
                     { { size(40), size(40), size(40) } },
                     real(-80, 80),
                     trial % 2 == 0 ? 0 : real(-180, 180),
                     { real(0.3, 3), real(0.3, 3), real(0.3, 3) },
                     { real(-5, 5), real(-5, 5), real(-5, 5) } };
    EXPECT_LT(GetBackprojectionError(test, m_Device), 1e-5) << trial;
  }
}

TEST_P(Backprojection, HonoursDirectionAndStartIndices)
{
  auto grid = MakeVolumeGrid({ { 15, 17, 13 } }, { 0.9, 1.1, 1.2 });
  grid->SetLargestPossibleRegion({ { { -4, 3, 2 } }, { { 15, 17, 13 } } });
  Image::DirectionType direction;
  direction.GetVnlMatrix().set(std::array{ 0.0, 0.6, 0.8, 1.0, 0.0, 0.0, 0.0, 0.8, -0.6 }.data());
  grid->SetDirection(direction);

  // The centre is an index, so it moves with the start of the views.
  auto shifted = MakeNoise({ { { 100, -50, 7 } }, m_Views->GetBufferedRegion().GetSize() });
  auto geometry = MakeGeometry(m_Setup);
  geometry->SetCenter(m_Setup.center + 100);
  geometry->SetCenterRow(std::nullopt);
  EXPECT_LT(GetErrorOf(*RunBackprojection(shifted, geometry, grid, m_Device)), 1e-5);
}

TEST_P(Backprojection, AddsToAVolumeBatchByBatchAndLeavesItsInput)
{
  const auto start = MakeStartVolume();
  Image::Pointer volume = start;
  auto filter = MakeFilter(start);
  for (const auto & [first, count] : { std::pair(0, 8), std::pair(8, 1), std::pair(9, 0) })
  {
    filter->SetInput(volume);
    filter->SetViewRange(first, count);
    volume = testing::Run(filter);
  }
  const Stack stack(*m_Views);
  EXPECT_LT(CompareByIndex(*volume,
                           [&](const auto & at) {
                             return start->GetPixel(at) + Backproject(m_Setup, stack, GetPosition(*start, at));
                           }),
            1e-5);
  EXPECT_EQ(Compare(*start, *MakeStartVolume()), 0);
}

TEST_P(Backprojection, StreamsToTheSameVolume)
{
  auto filter = MakeFilter(MakeStartVolume());
  auto streamer = itk::StreamingImageFilter<Image, Image>::New();
  streamer->SetInput(filter->GetOutput());
  streamer->SetNumberOfStreamDivisions(4);
  const auto streamed = testing::Run(streamer);
  EXPECT_EQ(filter->GetOutput()->GetBufferedRegion().GetSize(2), 3U);
  EXPECT_LT(m_Views->GetRequestedRegion().GetSize(1), 29U);
  EXPECT_LT(Compare(*streamed, *testing::Run(MakeFilter(MakeStartVolume()))), 1e-5);
}

TEST_P(Backprojection, GivesZerosWhereNoViewSeesTheVolume)
{
  const auto volume = RunBackprojection(m_Views, MakeGeometry(m_Setup),
                                        MakeVolumeGrid({ { 27, 25, 12 } }, { 1, 1, 1 }, { 0, 0, 5000 }), m_Device);
  EXPECT_THAT(Stack(*volume).values, ::testing::Each(0.0));
}

TEST_P(Backprojection, FollowsUfoParameters)
{
  const Stack stack(*m_Views);
  for (const double variation : { 0.0, 3.5 })
  {
    const UfoParameters ufo{
      Radians(90 + 25), 0, MakeGeometry(m_Setup)->GetAngles(), 14.2, 15.1, variation, 17, 15, 18, 8.5, 6, 7.5, 1.25
    };
    const auto volume = RunBackprojection(m_Views, ufo.MakeGeometry(), ufo.MakeVolumeGrid(), m_Device);
    const auto expected = [&](const Image::IndexType & at) {
      const double height = static_cast<double>(at[2]) * 1.25 - 7.5;
      const testing::Setup slice{ 25, 0, 14.2 + variation * height / 18, 15.1, m_Setup.angles };
      return Backproject(slice, stack, { static_cast<double>(at[0]) - 8.5, static_cast<double>(at[1]) - 6, -height });
    };
    EXPECT_LT(CompareByIndex(*volume, expected), 1e-5) << variation;
  }
}

TEST_P(Backprojection, RefusesWhatItCannotDo)
{
  auto filter = MakeFilter(MakeStartVolume());
  filter->SetViewRange(20, 2);
  EXPECT_THAT(GetError([&] { filter->Update(); }), HasSubstr("reaches past"));
  const auto far = MakeVolumeGrid({ { 2, 2, 2 } }, { 1, 1, 1 }, { 1e12, 0, 0 });
  EXPECT_THAT(GetError([&] { RunBackprojection(m_Views, MakeGeometry(m_Setup), far); }), HasSubstr("past the limit"));
  m_Setup.angles.pop_back();
  EXPECT_THAT(GetError([&] { MakeFilter(MakeStartVolume())->Update(); }), HasSubstr("20 angles for 21 views"));
}

INSTANTIATE_TEST_SUITE_P(As, Backprojection, ::testing::Bool(), OnBothDevices::Name);

} // namespace
} // namespace lamino::testing
