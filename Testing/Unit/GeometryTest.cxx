#include "laminoArithmetic.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoViewShares.h"
#include "laminoVolumeGrid.h"

#include <numeric>

namespace lamino::testing
{
namespace
{

using ::testing::DoubleNear;
using ::testing::Each;

/** The degrees that each view stands for, if the shares are of `period` degrees. */
std::vector<double> GetDegreesPerView(std::vector<double> angles, double period)
{
  std::ranges::transform(angles, angles.begin(), Radians);
  auto shares = ComputeViewShares(angles);
  for (double & share : shares)
    share *= period;
  return shares;
}

std::vector<double> MakeSteps(double first, double step, std::size_t count, std::vector<double> angles = {})
{
  for (std::size_t index = 0; index < count; ++index)
    angles.push_back(first + step * static_cast<double>(index));
  return angles;
}

TEST(ViewShares, AreEqualForEvenSteps)
{
  EXPECT_THAT(GetDegreesPerView(MakeSteps(-17, 2, 180), 360), Each(DoubleNear(2, 1e-9)));
  EXPECT_THAT(GetDegreesPerView(MakeSteps(270, -2, 90), 180), Each(DoubleNear(2, 1e-9)));
  EXPECT_THAT(GetDegreesPerView({ 40 }, 1), Each(DoubleNear(1, 1e-9)));
}

TEST(ViewShares, AreSplitAmongRepeats)
{
  const auto degrees = GetDegreesPerView(MakeSteps(0, 2, 181, { 720 }), 360);
  for (const std::size_t view : { 0, 1, 181 })
    EXPECT_NEAR(degrees[view], 2.0 / 3, 1e-9);
  EXPECT_NEAR(degrees[2], 2, 1e-9);
}

TEST(ViewShares, FollowUnevenSteps)
{
  // The coarse steps are six times the fine ones, and no wedges.
  const auto degrees = GetDegreesPerView(MakeSteps(90, 3, 90, MakeSteps(0, 0.5, 180)), 360);
  EXPECT_NEAR(degrees[10], 0.5, 1e-9);
  EXPECT_NEAR(degrees[200], 3, 1e-9);
}

TEST(ViewShares, DoNotTakeJitterBetweenTurnsForTheStep)
{
  const auto degrees =
    GetDegreesPerView(MakeSteps(0, 2, 180, MakeSteps(360.01, 2, 180, MakeSteps(720.02, 2, 180))), 360);
  EXPECT_NEAR(std::accumulate(degrees.begin(), degrees.end(), 0.0), 360, 1e-6);
}

TEST(ViewShares, HandOverSmallGapsButNoWedges)
{
  EXPECT_NEAR(GetDegreesPerView(MakeSteps(0, 1, 357), 360).back(), 2.5, 1e-9);
  EXPECT_NEAR(GetDegreesPerView(MakeSteps(0, 1, 351), 360).back(), 5.5, 1e-9);
  EXPECT_THAT(GetDegreesPerView(MakeSteps(0, 1, 170), 180), Each(DoubleNear(1, 1e-9)));
  EXPECT_THAT(GetDegreesPerView(MakeSteps(100, 1, 60, MakeSteps(0, 1, 60)), 180), Each(DoubleNear(1, 1e-9)));
}

TEST(VolumeGrid, IsFlatFromTenDegreesOfTilt)
{
  const auto getDepth = [](double tilt, itk::SizeValueType rows, double voxelSize = 1) {
    const Image::SizeType stack{ { 102, rows, 1 } };
    return GetDefaultVolumeSize(MakeGeometry(MakeSetup(stack, tilt))->MakeTrajectory(*MakeImage(stack)),
                                { voxelSize, voxelSize, voxelSize })[2];
  };
  EXPECT_EQ(getDepth(0, 80), 80U);
  EXPECT_EQ(getDepth(9.9, 80), 81U);
  EXPECT_EQ(getDepth(-10, 80), 25U);
  EXPECT_EQ(getDepth(60, 10), 20U);
  EXPECT_EQ(getDepth(0, 80, 2), 40U);
}

TEST(Phantom, HasTheChordsOfItsSolids)
{
  const double diagonal = std::sqrt(0.5);
  EXPECT_NEAR(Shape::Ball({ 1, 2, 3 }, 5, 1).GetChord({ 4, 0, 3 }, { 0, 1, 0 }), 8, 1e-12);
  EXPECT_NEAR(Shape::Box({ 0, 0, 0 }, { 9, 9, 1 }, 1).GetChord({ 0, 0, 0 }, { 0, diagonal, diagonal }), 2 / diagonal,
              1e-12);
  EXPECT_EQ(Shape::Box({ 0, 0, 0 }, { 9, 9, 1 }, 1).GetChord({ 0, 0, 2 }, { 0, 1, 0 }), 0);
  EXPECT_NEAR(Shape::Cylinder({ 0, 0, 0 }, 5, 20, 1).GetChord({ 3, 0, 0 }, { 0, diagonal, diagonal }), 8 / diagonal,
              1e-12);
  EXPECT_NEAR(Shape::Cylinder({ 0, 0, 0 }, 5, 1, 1).GetChord({ 3, 0, 0 }, { 0, diagonal, diagonal }), 2 / diagonal,
              1e-12);
}

TEST(Phantom, ProjectsWhereTheGeometrySays)
{
  const Point center{ 9, -6, 4 };
  const testing::Setup setup{ -35, 12, 22.5, 19.25, { 0, 50, 200 } };
  const auto views = ProjectPhantom({ Shape::Ball(center, 7, 0.5) }, setup, { { 48, 40 } });
  const auto expected = [&](const Image::IndexType & at) {
    const auto [u, v] = Project(setup, setup.angles[at[2]], center);
    return std::sqrt(
      std::max(49 - std::pow(static_cast<double>(at[0]) - u, 2) - std::pow(static_cast<double>(at[1]) - v, 2), 0.0));
  };
  EXPECT_LT(CompareByIndex(*views, expected), 1e-6);
}

} // namespace
} // namespace lamino::testing
