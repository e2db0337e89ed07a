// Offset axes, lost views and samples outside the volume, in C++. Testing/Scans covers the command and more beams.

#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoTestWindows.h"
#include "laminoVolumeGrid.h"

#include <numbers>
#include <numeric>

namespace lamino::testing
{
namespace
{

using EveryKernelOfRealScans = OnBothDevices;

double GetMean(const Image & image)
{
  const float * voxels = image.GetBufferPointer();
  const std::size_t count = image.GetBufferedRegion().GetNumberOfPixels();
  return std::accumulate(voxels, voxels + count, 0.0) / static_cast<double>(count);
}

TEST_P(EveryKernelOfRealScans, WeighsAnOffsetAxis)
{
  auto setup = MakeSetup({ { 20, 1, 24 } }, 0);
  setup.center = 4.3;
  const auto views = ProjectPhantom({ Shape::Ball({ 0, 0, 0 }, 11, 0.1) }, setup, { { 20, 1 } });
  const auto grid = MakeVolumeGrid({ { 3, 3, 1 } }, { 1, 1, 1 }, { 7, 0, 0 });
  EXPECT_NEAR(GetMean(*testing::Run(MakeFbp(views, setup, grid, m_Device))), 0.1, 0.003);
}

TEST_P(EveryKernelOfRealScans, FillsAWedgeUnderTilt)
{
  auto setup = MakeSetup({ { 14, 14, 24 } }, 30);
  setup.angles.resize(19);
  const auto views = ProjectPhantom({ Shape::Ball({ 0, 0, 0 }, 5, 0.1) }, setup, { { 14, 14 } });
  EXPECT_NEAR(GetMean(*testing::Run(MakeFbp(views, setup, MakeVolumeGrid({ { 2, 2, 2 } }), m_Device))),
              0.1 * std::cos(std::numbers::pi / 6), 0.007);
}

TEST(EveryKernelOfSurroundings, SolvesForARegionBetweenTwoRowsOnAGpu)
{
  const auto setup = MakeSetup({ { 24, 2, 10 } }, 0);
  auto solve = IterativeReconstructionImageFilter::New();
  solve->SetDevice(GetDeviceAs(true));
  solve->SetInput(ProjectPhantom({ Shape::Ball({ 0, 0, 0 }, 10, 0.1) }, setup, { { 24, 2 } }));
  solve->SetGeometry(MakeGeometry(setup));
  solve->SetVolumeGrid(MakeVolumeGrid({ { 9, 9, 1 } }));
  SolverOptions options;
  options.algorithm = Algorithm::Cgls;
  options.iterations = 3;
  solve->SetOptions(options);
  solve->SetPadding(2);
  solve->Update();
  EXPECT_NEAR(GetMean(*solve->GetOutput()), 0.1, 0.01);
  EXPECT_GT(solve->GetModelledSize()[0], 9 + 2 * solve->GetUsedPadding());
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernelOfRealScans, ::testing::Bool(), OnBothDevices::Name);

TEST(DefaultVolume, GrowsToTheFieldOfAnOffsetAxis)
{
  auto setup = MakeSetup({ { 40, 1, 90 } }, 0);
  setup.center = 7;
  const auto views = ProjectPhantom({ Shape::Ball({ 0, 0, 0 }, 28, 0.1) }, setup, { { 40, 1 } });
  const auto fbp = MakeFbp(views, setup, nullptr);
  fbp->Update();
  EXPECT_THAT(fbp->GetOutput()->GetLargestPossibleRegion().GetSize(), ::testing::ElementsAre(66, 66, 1));
  EXPECT_NEAR(fbp->GetOutput()->GetPixel({ { 10, 33, 0 } }), 0.1, 0.002);

  fbp->SetSampleExtent(SampleExtent());
  fbp->UpdateOutputInformation();
  EXPECT_EQ(fbp->GetOutput()->GetLargestPossibleRegion().GetSize(0), 40U);
}

TEST(DefaultVolume, HoldsASampleAboveTheUsualOne)
{
  const auto setup = MakeSetup({ { 48, 64, 60 } }, 30);
  const Phantom grains{ Shape::Ball({ 9, 2, 16 }, 3, 0.1), Shape::Ball({ -6, -8, 17 }, 3, 0.1),
                        Shape::Ball({ -3, 10, 15 }, 3, 0.1) };
  const auto volume = testing::Run(MakeFbp(ProjectPhantom(grains, setup, { { 48, 64 } }), setup, nullptr));
  Image::IndexType index;
  ASSERT_TRUE(volume->TransformPhysicalPointToIndex(itk::Point<double, 3>(std::array{ 9.0, 2.0, 16.0 }.data()), index));
  EXPECT_NEAR(volume->GetPixel(index), 0.1 * std::cos(std::numbers::pi / 6), 0.015);
}

} // namespace
} // namespace lamino::testing
