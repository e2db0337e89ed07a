// Sweeps and alignment in C++. Testing/Scans covers the commands, and lamino-benchmark-alignment the accuracy.
#include "laminoAlignmentCases.h"
#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoFocusMap.h"
#include "laminoProjectionMatcher.h"
#include "laminoRectifyImageFilter.h"
#include "laminoSweepImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoTestWindows.h"
#include "laminoVolumeGrid.h"

namespace lamino::testing
{
namespace
{

using EveryKernelOfAlignment = OnBothDevices;

TEST_P(EveryKernelOfAlignment, SweepsCentresLikeSingleReconstructions)
{
  const Image::SizeType size{ { 21, 13, 5 } };
  const auto views = MakeNoise(size);
  auto setup = MakeSetup(size, 25);
  auto sweep = SweepImageFilter::New();
  sweep->SetDevice(m_Device);
  sweep->SetInput(views);
  sweep->SetGeometry(MakeGeometry(setup));
  const auto grid = MakeVolumeGrid({ { 17, 9, 1 } }, { 1, 1, 1 }, { 0, 0, 1.5 });
  sweep->SetVolumeGrid(grid);
  sweep->SetRange({ SweepParameter::Center, 12, -0.75, 5 });
  sweep->Update();
  for (long index = 0; index < 5; ++index)
  {
    setup.center = 12 - 0.75 * static_cast<double>(index);
    const auto expected = testing::Run(MakeFbp(views, setup, grid, m_Device));
    EXPECT_LT(CompareByIndex(
                *expected, [&](const auto & at) { return sweep->GetOutput()->GetPixel({ { at[0], at[1], index } }); }),
              1e-5);
    EXPECT_GT(sweep->GetScores().at(index), 0);
  }
}

TEST_P(EveryKernelOfAlignment, FindsTheCentreOfASinogram)
{
  auto setup = MakeSetup({ { 40, 1, 32 } }, 0);
  setup.center = 21.3;
  // Both kinds of device run one kernel, which has a variant for fans.
  setup.sourceToAxis = setup.sourceToDetector = GetParam() ? 60 : 0;
  const auto views =
    ProjectPhantom({ Shape::Ball({ 4, 1, 0 }, 4, 0.1), Shape::Ball({ -5, -3, 0 }, 3, 0.1) }, setup, { { 40, 1 } });
  const auto guess = MakeGeometry(setup);
  guess->SetCenter(20);
  EXPECT_NEAR((GeometryEstimator{ m_Device, true, {}, {} }).Run(views, *guess).center.value, 21.3, 0.1);
}

/** Of a stack that starts at index 0. */
ViewLevel LoadLevel(const Image::Pointer & views, const Device::Pointer & device)
{
  return ViewLevel::Load(device, views, 1, [](double /*fraction*/) {});
}

TEST_P(EveryKernelOfAlignment, PullsAShiftedViewBack)
{
  auto setup = MakeSetup({ { 20, 14, 12 } }, 50);
  const auto still = MakeGeometry(setup);
  setup.shifts.resize(12);
  setup.shifts[5] = { 0.6, -0.5 };
  const auto views = ProjectPhantom({ Shape::Ball({ 1, 0, 0 }, 2.5, 0.1) }, setup, { { 20, 14 } });
  const std::vector roles(12, ProjectionMatcher::Role::Modelled);
  ProjectionMatcher matcher(LoadLevel(views, m_Device), { still->MakeTrajectory(*views), roles, { -3, 3 } },
                            std::vector<Shift>(12), 0.8);
  matcher.Iterate(false);
  matcher.Iterate(true);
  matcher.Sharpen();
  EXPECT_NEAR(matcher.GetShifts()[5][0], 0.6, 0.3);
  EXPECT_NEAR(matcher.GetShifts()[5][1], -0.5, 0.3);
}

TEST_P(EveryKernelOfAlignment, FocusesOnALayer)
{
  const auto setup = MakeSetup({ { 20, 20, 8 } }, 35);
  const auto views = ProjectPhantom({ Shape::Cylinder({ 2, 1, 1.5 }, 1.5, 0.5, 0.1) }, setup, { { 20, 20 } });
  const FocusMap focus(LoadLevel(views, m_Device), MakeGeometry(setup)->MakeTrajectory(*views),
                       *MakeVolumeGrid({ { 4, 4, 16 } }, { 3, 3, 1 }));
  // So few views leave streaks above and below it.
  const auto [lowest, highest] = focus.FindLayers({});
  EXPECT_NEAR((lowest + highest) / 2, 1.5, 0.25);
}

TEST_P(EveryKernelOfAlignment, RectifiesAPitchedParallelBeamByCopyingIt)
{
  // Its rows are only closer together.
  const auto views = MakeNoise(Image::SizeType{ { 13, 8, 3 } });
  const auto geometry = MakeGeometry(MakeSetup(views->GetLargestPossibleRegion().GetSize(), 30));
  geometry->SetDetectorPitch(Radians(60));
  auto rectify = RectifyImageFilter::New();
  rectify->SetDevice(m_Device);
  rectify->SetInput(views);
  rectify->SetRectification(Rectification::Find(geometry->MakeTrajectory(*views)).value());
  const auto rectified = testing::Run(rectify);
  ASSERT_EQ(rectified->GetLargestPossibleRegion(), views->GetLargestPossibleRegion());
  EXPECT_NEAR(rectified->GetSpacing()[1], 0.5, 1e-12);
  EXPECT_LT(CompareByIndex(*rectified, [&](const auto & at) { return views->GetPixel(at); }), 1e-5);
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernelOfAlignment, ::testing::Bool(), OnBothDevices::Name);

TEST(Sweep, ReadsTheViewsOnceAndStreams)
{
  const Image::SizeType size{ { 24, 20, 200 } };
  const auto device = Device::GetDefault();
  auto source = BinningImageFilter::New();
  source->SetFactor(1);
  source->SetInput(MakeNoise(size));
  for (const auto parameter : { SweepParameter::Center, SweepParameter::Tilt, SweepParameter::Roll })
  {
    auto sweep = SweepImageFilter::New();
    sweep->SetInput(source->GetOutput());
    sweep->SetGeometry(MakeGeometry(MakeSetup(size, 25)));
    sweep->SetRange({ parameter, parameter == SweepParameter::Center ? 11.0 : 0.0, 0.02, 3 });
    sweep->SetSampleExtent(SampleExtent());
    const std::size_t uploads = device->GetStatistics().uploads;
    const auto whole = testing::Run(sweep);
    EXPECT_EQ(device->GetStatistics().uploads - uploads, 2U) << "one for each batch";
    sweep->GetOutput()->SetRequestedRegion({ { { 3, 2, 1 } }, { { 9, 8, 2 } } });
    sweep->Update();
    EXPECT_LT(CompareByIndex(*sweep->GetOutput(), [&](const auto & at) { return whole->GetPixel(at); }), 1e-5);
  }
}

TEST(GeometryEstimator, HonoursStartIndicesAndTheCentreRow)
{
  const AlignmentCase scan(603, 192);
  auto region = scan.views->GetLargestPossibleRegion();
  region.SetIndex({ { 100, -20, 7 } });
  scan.views->SetRegions(region);
  const double rowsDown = 30;
  scan.guess->SetCenterRow(-20 + static_cast<double>(region.GetSize(1) - 1) / 2 + rowsDown);
  scan.truth->SetCenter(*scan.truth->GetCenter() + 100 - rowsDown * std::tan(scan.truth->GetRoll()));
  EXPECT_PRED1(AlignmentCase::AreSmall, scan.GetErrors(GeometryEstimator().Run(scan.views, *scan.guess)));
}

} // namespace
} // namespace lamino::testing
