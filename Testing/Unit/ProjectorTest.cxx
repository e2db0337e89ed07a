// Forward projection and its adjoint, and backprojection and FBP in cone and fan beams.
#include "laminoArithmetic.h"
#include "laminoBackprojectionImageFilter.h"
#include "laminoForwardProjectionImageFilter.h"
#include "laminoPlaneImageFilters.h"
#include "laminoRayProjector.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoTestWindows.h"
#include "laminoVolumeGrid.h"

#include <itkImageRegionIteratorWithIndex.h>

#include <numeric>

namespace lamino::testing
{
namespace
{

struct Trial
{
  std::string name;
  double tilt;
  double roll = 0;
  /** In widths of the detector. The magnification is then 1.5. */
  double source = 0;
  Point voxelSize{ 1, 1, 1 };
  bool isFlat = false;
  /** Of the angles. */
  double span = 360;

  Setup MakeSetup(Image::SizeType size) const
  {
    size[1] = isFlat ? 1 : size[1];
    auto setup = testing::MakeSetup(size, tilt, roll);
    for (double & angle : setup.angles)
      angle *= span / 360;
    setup.center += 1.3;
    setup.sourceToAxis = source * static_cast<double>(size[0]);
    setup.sourceToDetector = 1.5 * setup.sourceToAxis;
    return setup;
  }

  Image::Pointer MakeGrid(Image::SizeType size) const
  {
    size[2] = isFlat ? 1 : size[2];
    return MakeVolumeGrid(size, voxelSize, { 0.7, -1.2, isFlat ? 0 : 0.4 });
  }

  Image::SizeType GetStack(Image::SizeType size) const { return { { size[0], isFlat ? 1 : size[1], size[2] } }; }
};

const std::vector<Trial> Trials{ { "upright", 30 },
                                 { "tomography", 0 },
                                 { "steep", -62 },
                                 { "rolled", 25, 10 },
                                 { "cone", 30, 2, 10 },
                                 { "wide cone", -20, 0, 2 },
                                 { "fine voxels", 20, 0, 0, { 0.5, 0.5, 0.7 } },
                                 { "coarse voxels", 30, 0, 0, { 1.7, 1.5, 1.6 } },
                                 { "2D", 0, 0, 0, { 1, 1, 1 }, true },
                                 { "fan", 0, 0, 2, { 0.8, 1, 1 }, true } };

Image::Pointer Fill(const Image::Pointer & grid, const std::function<double(const Point &)> & value)
{
  grid->SetRegions(grid->GetLargestPossibleRegion());
  grid->Allocate();
  for (itk::ImageRegionIteratorWithIndex<Image> it(grid, grid->GetBufferedRegion()); !it.IsAtEnd(); ++it)
    it.Set(static_cast<float>(value(GetPosition(*grid, it.GetIndex()))));
  return grid;
}

ForwardProjectionImageFilter::Pointer MakeForward(const Image * volume,
                                                  const Geometry * geometry,
                                                  const Image::SizeType & stack,
                                                  const Device::Pointer & device = nullptr)
{
  auto project = ForwardProjectionImageFilter::New();
  project->SetDevice(device);
  project->SetInput(volume);
  project->SetGeometry(geometry);
  project->SetDetectorSize({ { stack[0], stack[1] } });
  return project;
}

/** A x for noise x, and the adjoint of that. With y = A x, no chance cancellation makes their products small. */
struct RoundTrip
{
  RoundTrip(const Trial & trial,
            const Device::Pointer & device,
            const Image::SizeType & stackSize,
            const Image::SizeType & volumeSize,
            std::size_t rays)
  {
    const auto grid = trial.MakeGrid(volumeSize);
    volume = MakeNoise(grid->GetLargestPossibleRegion());
    const auto views = MakeImage(trial.GetStack(stackSize));
    const RayProjector projector(device,
                                 MakeGeometry(trial.MakeSetup(stackSize))->MakeTrajectory(*views).MapVoxels(*grid),
                                 volume->GetBufferedRegion(), grid->GetSpacing(), views->GetBufferedRegion(), rays);
    const Buffer x = GetPixelsOnDevice(device, volume.GetPointer(), volume->GetBufferedRegion());
    const Buffer y(device, views->GetBufferedRegion().GetNumberOfPixels() * sizeof(float));
    projector.Project(x, y);
    const Buffer gathered(device, x.GetSize());
    gathered.FillWithZeros();
    projector.AddAdjoint(y, gathered);
    projected = DownloadTable<float>(y);
    back = DownloadTable<float>(gathered);
  }

  double GetAdjointError() const
  {
    return std::abs(std::inner_product(back.begin(), back.end(), volume->GetBufferPointer(), 0.0) /
                      std::inner_product(projected.begin(), projected.end(), projected.begin(), 0.0) -
                    1);
  }

  Image::Pointer volume;
  std::vector<float> projected;
  std::vector<float> back;
};

/** Over the largest expected value, so that one lost ray shows. */
double GetWorstError(const std::vector<float> & actual, const std::vector<float> & expected)
{
  const auto getMost = [](double one, double other) { return other <= one ? one : other; };
  return std::inner_product(
           actual.begin(), actual.end(), expected.begin(), 0.0, getMost,
           [](double one, double other) { return std::isfinite(one) ? std::abs(one - other) : HUGE_VAL; }) /
         std::ranges::max(expected);
}

double GetConeError(const Trial & trial,
                    const Device::Pointer & device,
                    const Image::SizeType & stackSize,
                    const Image::SizeType & volumeSize)
{
  const auto views = MakeNoise(trial.GetStack(stackSize));
  const Setup setup = trial.MakeSetup(stackSize);
  const Stack stack(*views);
  return CompareByPosition(*RunBackprojection(views, MakeGeometry(setup), trial.MakeGrid(volumeSize), device),
                           [&](const Point & point) { return Backproject(setup, stack, point); });
}

using EveryKernelOfProjectors = OnBothDevices;

TEST_P(EveryKernelOfProjectors, HasAnExactAdjoint)
{
  for (const std::size_t index : { 0, 4, 9 })
    EXPECT_LT(RoundTrip(Trials[index], m_Device, { { 13, 9, 3 } }, { { 7, 6, 5 } }, 1).GetAdjointError(), 1e-5)
      << Trials[index].name;
}

TEST(EveryKernelOfTiles, HasAnExactAdjointOnAGpu)
{
  // Views this close together share tiles.
  for (const Trial & trial :
       { Trial{ "upright", 30, 0, 0, { 1, 1, 1 }, false, 12 }, Trial{ "steep", 60, 2, 0, { 1, 1, 1 }, false, 12 },
         Trial{ "cone", 30, 2, 60, { 1, 1, 1 }, false, 12 } })
    EXPECT_LT(RoundTrip(trial, GetDeviceAs(true), { { 13, 9, 6 } }, { { 7, 6, 5 } }, 1).GetAdjointError(), 1e-5)
      << trial.name;
  EXPECT_LT(
    RoundTrip({ "2D", 0, 0, 0, { 1, 1, 1 }, true, 12 }, GetDeviceAs(true), { { 20, 1, 35 } }, { { 90, 9, 1 } }, 1)
      .GetAdjointError(),
    1e-5);
}

TEST(EveryKernelOfTiles, BackprojectsSlicesOnAGpu)
{
  for (const double source : { 0, 20 })
    EXPECT_LT(GetConeError({ "", 0, 0, source, { 0.9, 0.9, 1 }, true }, GetDeviceAs(true), { { 160, 1, 3 } },
                           { { 140, 45, 1 } }),
              2e-5)
      << source;
}

TEST_P(EveryKernelOfProjectors, BackprojectsConesAndFans)
{
  for (const Trial & trial : { Trial{ "far", 30, 2, 14 }, Trials[5], Trials[8], Trials[9] })
    EXPECT_LT(GetConeError(trial, m_Device, { { 23, 19, 3 } }, { { 18, 9, 5 } }), 1e-5) << trial.name;
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernelOfProjectors, ::testing::Bool(), OnBothDevices::Name);

using Projectors = OnBothDevices;

TEST_P(Projectors, MatchTheIntegralsOfAGaussian)
{
  const Image::SizeType size{ { 70, 50, 7 } };
  for (const Trial & trial : Trials)
  {
    const double sigma = 3.5 * trial.voxelSize[0] + 0.5;
    const Point middle{ 3, -2, trial.isFlat ? 0.0 : 1.0 };
    const auto volume = Fill(trial.MakeGrid({ { 55, 53, 41 } }), [&](const Point & at) {
      return std::exp(
        -(std::pow(at[0] - middle[0], 2) + std::pow(at[1] - middle[1], 2) + std::pow(at[2] - middle[2], 2)) / 2 /
        sigma / sigma);
    });
    const auto setup = trial.MakeSetup(size);
    const auto views = testing::Run(MakeForward(volume, MakeGeometry(setup), trial.GetStack(size), m_Device));
    EXPECT_LT(CompareByIndex(*views,
                             [&](const auto & at) {
                               return sigma * std::sqrt(2 * Pi) *
                                      std::exp(-GetSquaredDistance(setup, setup.angles[at[2]], middle, at[0], at[1]) /
                                               2 / sigma / sigma);
                             }),
              0.02)
      << trial.name;
  }
}

TEST_P(Projectors, PassTheDotProductTest)
{
  for (const Trial & trial : Trials)
    EXPECT_LT(RoundTrip(trial, m_Device, { { 61, 47, 11 } }, { { 45, 38, 37 } }, trial.name == "fine voxels" ? 2 : 1)
                .GetAdjointError(),
              1e-5)
      << trial.name;
}

TEST_P(Projectors, BackprojectConesLikeFloat64)
{
  for (const Trial & trial : Trials)
    if (trial.source > 0 || trial.isFlat)
    {
      EXPECT_LT(GetConeError(trial, m_Device, { { 90, 70, 9 } }, { { 70, 50, 45 } }), 2e-5) << trial.name;
    }
}

TEST_P(Projectors, WeighConesAndFansByDepthLikeFloat64)
{
  for (const Trial & trial : { Trial{ "cone", 30, 0, 5 }, Trial{ "fan", 0, 0, 5, { 0.6, 0.6, 1 }, true } })
  {
    const Image::SizeType size{ { 90, 50, 5 } };
    const auto views = MakeNoise(trial.GetStack(size));
    const auto setup = trial.MakeSetup(size);
    auto backproject = BackprojectionImageFilter::New();
    backproject->SetDevice(m_Device);
    backproject->SetInput(Fill(trial.MakeGrid({ { 90, 81, 12 } }), [](const Point &) { return 0; }));
    backproject->SetProjections(views);
    backproject->SetGeometry(MakeGeometry(setup));
    backproject->SetWeighsByDepth(true);
    const Stack stack(*views);
    const auto getSum = [&](const Point & at) {
      const auto weigh = [&](long u, long v, std::size_t view) {
        const double angle = Radians(setup.angles[view]);
        const double towardsSource =
          (at[0] * std::sin(angle) + at[1] * std::cos(angle)) * std::cos(Radians(trial.tilt)) +
          at[2] * std::sin(Radians(trial.tilt));
        return stack.At(u, v, view) / std::pow(1 - towardsSource / setup.sourceToAxis, 2);
      };
      return Backproject(setup, weigh, at);
    };
    EXPECT_LT(CompareByPosition(*testing::Run(backproject), getSum), 2e-5) << trial.name;
  }
}

// Each distance takes another number of terms of the kernel's series.
TEST_P(Projectors, BackprojectFansFromNearAndFarSourcesLikeFloat64)
{
  for (const double source : { 0.6, 1.7, 4.0, 24.0 })
    EXPECT_LT(GetConeError({ "", 0, 0, source, { 1, 1, 1 }, true }, m_Device, { { 90, 70, 9 } }, { { 70, 50, 45 } }),
              2e-5)
      << source;
}

TEST_P(Projectors, ReconstructABallInAConeToItsAttenuationTimesTheCosine)
{
  const auto setup = Trial{ "", 30, 0, 4 }.MakeSetup({ { 96, 96, 120 } });
  const auto views = ProjectPhantom({ Shape::Ball({ 0, 0, 0 }, 18, 0.02) }, setup, { { 96, 96 } });
  EXPECT_LT(CompareByIndex(*testing::Run(MakeFbp(views, setup, MakeVolumeGrid({ { 16, 16, 9 } }), m_Device)),
                           [](const auto &) { return 0.02 * std::cos(Radians(30)); }),
            0.01);
}

INSTANTIATE_TEST_SUITE_P(As, Projectors, ::testing::Bool(), OnBothDevices::Name);

// Under --gtest_shuffle, each repeat draws other cases.
TEST(RayTiles, GiveWhatRaysGiveOneByOneOnAGpu)
{
  std::mt19937 random(GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 1);
  const auto draw = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  const auto drawSize = [&](std::size_t least, std::size_t most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto withoutTiles = OpenVariant([](DeviceInfo & info) {
    info.hasFastLocalMemory = false;
    info.vectorWidth = 1;
  });
  const double fine = draw(0.45, 0.9);
  const double coarse = draw(1.1, 2);
  for (const Trial & trial : { Trial{ "upright and steep", draw(-44, -37), 0, 0, { coarse, coarse, draw(1, 2) } },
                               Trial{ "fine voxels", draw(0, 30), 0, 0, { fine, draw(0.6, 0.9), fine }, false, -50 },
                               Trial{ "rolled",
                                      draw(-44, -37),
                                      draw(-4, 4) + 180 * static_cast<double>(drawSize(0, 1)),
                                      0,
                                      { 1, 1, 1 },
                                      false,
                                      60 },
                               Trial{ "turned", draw(-70, 70), draw(-180, 180), 0, { 1, 1, 1 }, false, 40 },
                               Trial{ "cone", draw(-40, 40), draw(-5, 5), draw(12, 30), { 0.7, 0.7, 0.7 }, false, 40 },
                               Trial{ "fan", 0, 0, draw(6, 12), { 0.6, draw(0.6, 0.9), 1 }, true, 30 } })
  {
    const Image::SizeType stack{ { drawSize(60, 90), drawSize(40, 70), drawSize(90, 130) } };
    const Image::SizeType volume{ { drawSize(40, 80), drawSize(40, 80), drawSize(3, 70) } };
    const std::size_t rays = trial.name == "fine voxels" ? 2 : 1;
    const RoundTrip tiled(trial, GetDeviceAs(true), stack, volume, rays);
    const RoundTrip plain(trial, withoutTiles, stack, volume, rays);
    EXPECT_NE(tiled.projected, plain.projected) << trial.name << " takes no tiles";
    EXPECT_LT(GetWorstError(tiled.projected, plain.projected), 1e-4) << trial.name;
    EXPECT_LT(GetWorstError(tiled.back, plain.back), 1e-4) << trial.name;
    EXPECT_LT(tiled.GetAdjointError(), 1e-5) << trial.name;
  }
}

TEST(FanBeam, ReconstructsA2DImageFromAFullOrShortScanInEitherDirection)
{
  for (const double span : { 360.0, 230.0, -230.0, 300.0 })
  {
    auto setup = Trials[9].MakeSetup({ { 160, 1, 300 } });
    std::ranges::transform(setup.angles, setup.angles.begin(), [&](double angle) { return 100 + angle * span / 360; });
    auto toSinogram = StackToSinogramImageFilter::New();
    toSinogram->SetInput(ProjectPhantom({ Shape::Ball({ 20, -12, 0 }, 22, 0.02) }, setup, { { 160, 1 } }));
    auto toStack = SinogramToStackImageFilter::New();
    toStack->SetInput(testing::Run(toSinogram));
    const auto fbp =
      MakeFbp(toStack->GetOutput(), setup, MakeVolumeGrid({ { 24, 24, 1 } }, { 1, 1, 1 }, { 20, -12, 0 }));
    auto toSlice = VolumeToSliceImageFilter::New();
    toSlice->SetInput(fbp->GetOutput());
    const auto slice = testing::Run(toSlice);
    EXPECT_EQ(slice->GetOrigin()[0], 8.5);
    const std::vector<float> values(slice->GetBufferPointer(), slice->GetBufferPointer() + 24L * 24);
    EXPECT_THAT(values, ::testing::Each(::testing::FloatNear(0.02F, 0.0002F))) << span;
  }
}

TEST(Vectors, GiveTheProjectionsOfTheCircularScanThatTheyDescribe)
{
  const auto grid = MakeVolumeGrid({ { 20, 18, 9 } });
  const auto volume = MakeNoise(grid->GetLargestPossibleRegion());
  volume->CopyInformation(grid);
  const Image::SizeType size{ { 40, 30, 5 } };
  for (const bool isCone : { false, true })
  {
    auto setup = Trial{ "", 25, 0, isCone ? 3.0 : 0.0 }.MakeSetup(size);
    setup.center = 19.5;
    ViewVectors vectors{ {}, isCone };
    const double sine = std::sin(Radians(25));
    const double cosine = std::cos(Radians(25));
    for (const double angle : setup.angles)
    {
      const double x = std::sin(Radians(angle));
      const double y = std::cos(Radians(angle));
      vectors.views.push_back({ 120 * x * cosine, 120 * y * cosine, 120 * sine, -60 * x * cosine, -60 * y * cosine,
                                -60 * sine, y, -x, 0, -x * sine, -y * sine, cosine });
    }
    auto geometry = Geometry::New();
    geometry->SetVectors(vectors);
    EXPECT_LT(Compare(*testing::Run(MakeForward(volume, geometry, size)),
                      *testing::Run(MakeForward(volume, MakeGeometry(setup), size))),
              1e-5);
  }
}

TEST(Supersampling, KeepsTheMassOfAVoxelUnderCoarsePixelsByDefault)
{
  const auto volume =
    Fill(MakeVolumeGrid({ { 9, 9, 9 } }, { 0.25, 0.25, 0.25 }, { 0.3, 0.2, 0.4 }),
         [](const Point & at) { return std::hypot(at[0] - 0.3, at[1] - 0.2, at[2] - 0.4) < 0.1 ? 64 : 0; });
  const Image::SizeType size{ { 8, 8, 12 } };
  const auto values = Stack(*testing::Run(MakeForward(volume, MakeGeometry(MakeSetup(size, 20)), size))).values;
  for (long view = 0; view < 12; ++view)
    EXPECT_NEAR(std::accumulate(values.begin() + 64 * view, values.begin() + 64 * (view + 1), 0.0), 1, 0.25);
}

TEST(Supersampling, AveragesSamplesWithinEachVoxel)
{
  const Image::SizeType size{ { 40, 30, 5 } };
  const auto views = MakeNoise(size);
  const auto setup = MakeSetup(size, 30);
  auto backproject = BackprojectionImageFilter::New();
  backproject->SetInput(Fill(MakeVolumeGrid({ { 7, 6, 3 } }, { 3, 3, 2 }), [](const Point &) { return 0; }));
  backproject->SetProjections(views);
  backproject->SetGeometry(MakeGeometry(setup));
  backproject->SetRaysPerVoxelDimension(2);
  const Stack stack(*views);
  const auto getMean = [&](const Point & at) {
    double sum = 0;
    for (const auto & corner : GetCorners(itk::Size<3>::Filled(2)))
      sum += Backproject(setup, stack,
                         { at[0] + 1.5 * corner[0] - 0.75, at[1] + 1.5 * corner[1] - 0.75, at[2] + corner[2] - 0.5 });
    return sum / 8;
  };
  EXPECT_LT(CompareByPosition(*testing::Run(backproject), getMean), 1e-5);
}

} // namespace
} // namespace lamino::testing
