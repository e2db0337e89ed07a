#include "laminoRampImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoVolumeGrid.h"

#include <itkStreamingImageFilter.h>

#include <numbers>
#include <random>

namespace lamino::testing
{
namespace
{

double GetMeanNear(const Image & volume, const Point & center, double radius)
{
  double sum = 0;
  double count = 0;
  for (itk::ImageRegionConstIteratorWithIndex<Image> it(&volume, volume.GetBufferedRegion()); !it.IsAtEnd(); ++it)
  {
    const Point at = GetPosition(volume, it.GetIndex());
    if (std::hypot(at[0] - center[0], at[1] - center[1], at[2] - center[2]) < radius)
    {
      sum += it.Get();
      ++count;
    }
  }
  return sum / count;
}

TEST(FilteredBackprojection, MatchesFloat64)
{
  for (const Case & test :
       { Case{ "one of everything", { { 1, 1, 1 } }, { { 1, 1, 1 } } },
         Case{ "tiny", { { 3, 2, 2 } }, { { 2, 3, 2 } }, -20 },
         Case{ "several batches", { { 65, 31, 301 } }, { { 19, 17, 19 } } },
         Case{
           "steep and off the detector", { { 41, 23, 19 } }, { { 70, 50, 33 } }, -61, 0, { 1, 1, 1 }, { 9, -7, 5 } },
         Case{ "unequal voxels", { { 53, 47, 19 } }, { { 37, 41, 23 } }, 45, 0, { 0.5, 1.3, 2.1 } },
         Case{ "wide", { { 3232, 2, 3 } }, { { 300, 3, 1 } }, 0, 0, { 9.7, 1, 1 } } })
    EXPECT_LT(GetFbpError(test, nullptr), 1e-5) << test.name;
}

TEST(FilteredBackprojection, GivesABallItsAttenuationTimesTheCosineOfTheTilt)
{
  const Point center{ 6, -4, 2 };
  for (const auto & [tilt, roll] : { std::pair(0, 0), std::pair(30, 0), std::pair(-61, 0), std::pair(30, 20) })
  {
    const auto setup = MakeSetup({ { 80, 80, 120 } }, tilt, roll);
    const auto views = ProjectPhantom({ Shape::Ball(center, 18, 0.02) }, setup, { { 80, 80 } });
    const auto volume = testing::Run(MakeFbp(views, setup, MakeVolumeGrid({ { 19, 19, 19 } }, { 1, 1, 1 }, center)));
    EXPECT_NEAR(GetMeanNear(*volume, center, 9) / (0.02 * std::cos(tilt * std::numbers::pi / 180)), 1, 0.01)
      << tilt << ' ' << roll;
  }
}

TEST(FilteredBackprojection, FiltersAlongTheRolledRows)
{
  const Image::SizeType stack{ { 160, 160, 180 } };
  const Phantom balls = MakeBallsPhantom(160, 80);
  const auto grid = MakeVolumeGrid({ { 64, 64, 19 } }, { 2, 2, 1 });
  const auto reconstruct = [&](const Image * views, const testing::Setup & setup) {
    auto fbp = MakeFbp(views, setup, grid);
    fbp->SetWindow(RampWindow::Hann);
    return testing::Run(fbp);
  };
  const auto level = MakeSetup(stack, 30);
  const auto rolled = MakeSetup(stack, 30, 30);
  const auto rolledViews = ProjectPhantom(balls, rolled, { { 160, 160 } });
  const auto expected = reconstruct(ProjectPhantom(balls, level, { { 160, 160 } }), level);
  constexpr double interpolationError = 0.05;
  EXPECT_LT(Compare(*reconstruct(rolledViews, rolled), *expected), interpolationError);

  auto alongPlainRows = RampImageFilter::New();
  alongPlainRows->SetInput(rolledViews);
  alongPlainRows->SetWindow(RampWindow::Hann);
  alongPlainRows->SetViewWeights(std::vector(180, std::numbers::pi * std::cos(std::numbers::pi / 6) / 180));
  EXPECT_GT(Compare(*RunBackprojection(alongPlainRows->GetOutput(), MakeGeometry(rolled), grid), *expected),
            3 * interpolationError);
}

class FilteredBackprojectionOfBalls : public ::testing::Test
{
protected:
  Image::Pointer Scan() const { return ProjectPhantom(MakeBallsPhantom(64), m_Setup, { { 64, 48 } }); }
  Image::Pointer Reconstruct() const { return testing::Run(MakeFbp(Scan(), m_Setup, m_Grid)); }

  testing::Setup m_Setup = MakeSetup({ { 64, 48, 180 } }, 30);
  Image::Pointer m_Grid = MakeVolumeGrid({ { 40, 40, 19 } });
};

TEST_F(FilteredBackprojectionOfBalls, IgnoresOrderRepeatsAndWholeTurns)
{
  const auto expected = Reconstruct();
  m_Setup.angles.insert(m_Setup.angles.end(), { 360, 10, 730, -2 });
  m_Setup.angles[5] -= 720;
  std::ranges::shuffle(m_Setup.angles, std::mt19937(1));
  EXPECT_LT(Compare(*Reconstruct(), *expected), 1e-5);
}

TEST_F(FilteredBackprojectionOfBalls, NeedsOnlyHalfATurnWithoutTilt)
{
  m_Setup.tilt = 0;
  const auto expected = Reconstruct();
  for (const std::size_t views : { 135, 91, 90 })
  {
    m_Setup.angles.resize(views);
    EXPECT_LT(Compare(*Reconstruct(), *expected), 1e-5) << views;
  }
}

TEST_F(FilteredBackprojectionOfBalls, GivesValuesPerUnitOfThePixelSize)
{
  m_Setup.roll = 10;
  const auto perPixel = Reconstruct();
  const auto views = Scan();
  views->SetSpacing(0.004);
  const auto perMillimetre =
    testing::Run(MakeFbp(views, m_Setup, MakeVolumeGrid({ { 40, 40, 19 } }, { 0.004, 0.004, 0.004 })));
  EXPECT_LT(CompareByIndex(*perMillimetre, [&](const auto & at) { return perPixel->GetPixel(at) / 0.004; }), 1e-5);
}

TEST_F(FilteredBackprojectionOfBalls, StreamsToTheSameVolume)
{
  for (const double roll : { 0, 10 })
  {
    m_Setup.roll = roll;
    auto fbp = MakeFbp(Scan(), m_Setup, m_Grid);
    auto streamer = itk::StreamingImageFilter<Image, Image>::New();
    streamer->SetInput(fbp->GetOutput());
    streamer->SetNumberOfStreamDivisions(2);
    EXPECT_LT(Compare(*testing::Run(streamer), *Reconstruct()), 1e-5) << roll;
  }
}

TEST_F(FilteredBackprojectionOfBalls, FollowsChangesToItsGeometry)
{
  auto geometry = MakeGeometry(m_Setup);
  geometry->SetCenter(20);
  auto fbp = MakeFbp(Scan(), m_Setup, m_Grid);
  fbp->SetGeometry(geometry);
  fbp->Update();
  geometry->SetCenter(m_Setup.center);
  EXPECT_EQ(Compare(*testing::Run(fbp), *Reconstruct()), 0);
}

TEST_F(FilteredBackprojectionOfBalls, HasADefaultVolume)
{
  const auto volume = testing::Run(MakeFbp(Scan(), m_Setup, nullptr));
  EXPECT_EQ(volume->GetLargestPossibleRegion().GetSize(), (Image::SizeType{ { 64, 64, 16 } }));
  EXPECT_EQ(GetPosition(*volume, { { 0, 0, 0 } }), (Point{ -31.5, -31.5, -7.5 }));
}

TEST_F(FilteredBackprojectionOfBalls, ReportsProgressAndCanBeAbortedAndRunAgain)
{
  auto fbp = MakeFbp(Scan(), m_Setup, m_Grid);
  std::vector<float> progress;
  bool abort = true;
  int abortEvents = 0;
  fbp->AddObserver(itk::AbortEvent(), [&](const auto &) { ++abortEvents; });
  fbp->AddObserver(itk::ProgressEvent(), [&](const auto &) {
    progress.push_back(fbp->GetProgress());
    if (abort && fbp->GetProgress() > 0)
      fbp->AbortGenerateDataOn();
  });
  EXPECT_THROW(fbp->Update(), itk::ProcessAborted);
  EXPECT_EQ(abortEvents, 1);
  EXPECT_LT(progress.back(), 1);

  abort = false;
  progress.clear();
  EXPECT_EQ(Compare(*testing::Run(fbp), *Reconstruct()), 0);
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_EQ(progress.back(), 1);
}

} // namespace
} // namespace lamino::testing
