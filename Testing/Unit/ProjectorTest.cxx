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

  Setup MakeSetup(Image::SizeType size) const
  {
    size[1] = isFlat ? 1 : size[1];
    auto setup = testing::MakeSetup(size, tilt, roll);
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

double GetAdjointError(const Trial & trial,
                       const Device::Pointer & device,
                       const Image::SizeType & stackSize,
                       const Image::SizeType & volumeSize,
                       std::size_t rays)
{
  const auto grid = trial.MakeGrid(volumeSize);
  const auto volume = MakeNoise(grid->GetLargestPossibleRegion());
  const auto views = MakeNoise(trial.GetStack(stackSize), 2);
  const RayProjector projector(device, MakeGeometry(trial.MakeSetup(stackSize))->ComputeViewMatrices(*views, *grid),
                               volume->GetBufferedRegion(), grid->GetSpacing(), views->GetBufferedRegion(), rays);
  const Buffer x = GetPixelsOnDevice(device, volume.GetPointer(), volume->GetBufferedRegion());
  const Buffer projected(device, views->GetBufferedRegion().GetNumberOfPixels() * sizeof(float));
  projector.Project(x, projected);
  // With y = A x, no chance cancellation makes the product small.
  const Buffer gathered(device, x.GetSize());
  gathered.FillWithZeros();
  projector.AddAdjoint(projected, gathered);
  const auto y = DownloadTable<float>(projected);
  const auto back = DownloadTable<float>(gathered);
  return std::abs(std::inner_product(back.begin(), back.end(), volume->GetBufferPointer(), 0.0) /
                    std::inner_product(y.begin(), y.end(), y.begin(), 0.0) -
                  1);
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
    EXPECT_LT(GetAdjointError(Trials[index], m_Device, { { 13, 9, 3 } }, { { 7, 6, 5 } }, 1), 1e-5)
      << Trials[index].name;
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
    EXPECT_LT(
      GetAdjointError(trial, m_Device, { { 61, 47, 11 } }, { { 45, 38, 37 } }, trial.name == "fine voxels" ? 2 : 1),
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

TEST(FanBeam, ReconstructsA2DImageFromAFullOrShortScanInEitherDirection)
{
  for (const double span : { 360.0, 230.0, -230.0, 300.0 })
  {
    auto setup = Trials[9].MakeSetup({ { 160, 1, 300 } });
    std::transform(setup.angles.begin(), setup.angles.end(), setup.angles.begin(),
                   [&](double angle) { return 100 + angle * span / 360; });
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
