#include "laminoForwardProjectionImageFilter.h"
#include "laminoHostOperator.h"
#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoKernel.h"
#include "laminoSolver.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"
#include "laminoTestWindows.h"
#include "laminoVolumeGrid.h"

#include <itkImageRegionIteratorWithIndex.h>
#include <numeric>

namespace lamino::testing
{
namespace
{

/** A smooth volume and its own projections, at a tilt of 0 where they determine it. */
struct Scene
{
  Scene(const Image::SizeType & volume, const Image::SizeType & stack, const Device::Pointer & device = nullptr)
    : truth(MakeVolumeGrid(volume))
    , geometry(MakeGeometry(MakeSetup(stack, 0)))
  {
    truth->SetRegions(volume);
    truth->Allocate();
    const double sigma = static_cast<double>(volume[0]) / 9;
    for (itk::ImageRegionIteratorWithIndex<Image> it(truth, truth->GetBufferedRegion()); !it.IsAtEnd(); ++it)
    {
      const Point at = GetPosition(*truth, it.GetIndex());
      it.Set(static_cast<float>(std::exp(-std::pow(std::hypot(at[0] - 1, at[1], at[2]) / sigma, 2) / 2)));
    }
    auto project = ForwardProjectionImageFilter::New();
    project->SetDevice(device);
    project->SetInput(truth);
    project->SetGeometry(geometry);
    project->SetDetectorSize({ { stack[0], stack[1] } });
    views = Run(project);
    filter->SetDevice(device);
    filter->SetInput(views);
    filter->SetGeometry(geometry);
    filter->SetVolumeGrid(truth);
    filter->AddObserver(itk::IterationEvent(),
                        [this](const itk::EventObject &) { residuals.push_back(filter->GetResidual()); });
  }

  Image::Pointer Solve()
  {
    residuals.clear();
    filter->SetOptions(options);
    return Run(filter);
  }

  Image::Pointer truth;
  Geometry::Pointer geometry;
  Image::Pointer views;
  IterativeReconstructionImageFilter::Pointer filter = IterativeReconstructionImageFilter::New();
  SolverOptions options;
  std::vector<double> residuals;
};

using EveryKernelOfSolvers = OnBothDevices;

TEST_P(EveryKernelOfSolvers, LowersTheResidual)
{
  Scene scene({ { 6, 5, 2 } }, { { 9, 2, 3 } }, m_Device);
  scene.options.iterations = 2;
  for (const auto algorithm : { Algorithm::Sirt, Algorithm::Cgls, Algorithm::TotalVariation })
  {
    scene.options.algorithm = algorithm;
    scene.Solve();
    EXPECT_LT(scene.residuals.at(1), 0.8 * scene.residuals[0]);
  }
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernelOfSolvers, ::testing::Bool(), OnBothDevices::Name);

TEST(LinearOperator, HasAnExactAdjointInAnyBlockAndPart)
{
  const auto device = Device::GetDefault();
  const Image::SizeType stack{ { 15, 12, 7 } };
  const auto part = MakeVolumeGrid({ { 12, 11, 6 } });
  part->SetLargestPossibleRegion({ { { 2, 1, 3 } }, { { 9, 8, 3 } } });
  const auto whole =
    MakeProjector(device, MakeGeometry(MakeSetup(stack, 35, 4))->MakeTrajectory(*MakeImage(stack)), *part);
  const auto block = whole->SelectViews(2, 3);
  const auto makeNoise = [&](const itk::Size<3> & size) {
    return UploadTable(device, MakeNoise(size)->GetBufferPointer(), size[0] * size[1] * size[2] * sizeof(float));
  };
  const auto dot = [](const Buffer & one, const Buffer & other) {
    const auto values = DownloadTable<float>(one);
    return std::inner_product(values.begin(), values.end(), DownloadTable<float>(other).begin(), 0.0);
  };
  const Buffer x = makeNoise(block->GetShape().volume);
  const Buffer y = makeNoise(block->GetShape().stack);
  const Buffer projected = block->Apply(x);
  EXPECT_NEAR(dot(projected, y), dot(x, block->ApplyAdjoint(y)),
              1e-5 * std::sqrt(dot(projected, projected) * dot(y, y)));
  const auto all = DownloadTable<float>(whole->Apply(x));
  EXPECT_THAT(DownloadTable<float>(projected),
              ::testing::Pointwise(::testing::FloatNear(1e-5F),
                                   std::vector(all.begin() + 2L * 15 * 12, all.begin() + 5L * 15 * 12)));
  EXPECT_THROW(block->Apply(y), itk::ExceptionObject);
  EXPECT_THROW(whole->SelectViews(5, 3), itk::ExceptionObject);

  HostOperator inBlocks(device, whole, 3UZ * 15 * 12 * sizeof(float));
  auto voxels = DownloadTable<float>(x);
  std::vector<float> views(all.size());
  std::vector<double> fractions;
  inBlocks.Apply(voxels, views, [&](double fraction) { fractions.push_back(fraction); });
  EXPECT_THAT(views, ::testing::Pointwise(::testing::FloatNear(1e-5F), all));
  EXPECT_THAT(fractions, ::testing::ElementsAre(1.0 / 3, 2.0 / 3, 1.0));
  inBlocks.ApplyAdjoint(all, voxels, [](double /*fraction*/) {});
  EXPECT_THAT(voxels, ::testing::Pointwise(::testing::FloatNear(1e-4F),
                                           DownloadTable<float>(whole->ApplyAdjoint(UploadTable(device, all)))));
}

TEST(LinearOperator, OfTheCallersOwnServesEachSolver)
{
  struct Twice : LinearOperator
  {
    Shape GetShape() const override { return { { { 4, 1, 1 } }, VolumeImage::New()->GetSpacing(), { { 4, 1, 1 } } }; }
    Buffer Apply(const Buffer & volume) override
    {
      Buffer views = UploadTable(volume.GetDevice(), DownloadTable<float>(volume));
      Scale(views, 2);
      return views;
    }
    Buffer ApplyAdjoint(const Buffer & views) override { return Apply(views); }
    Pointer SelectViews(std::size_t /*first*/, std::size_t /*count*/) const override
    {
      return std::make_shared<Twice>();
    }
    double CountScratchBytes() const override { return 0; }
  };
  for (const auto & [name, algorithm] : GetAlgorithmsByName())
  {
    SolverOptions options;
    options.algorithm = algorithm;
    options.iterations = 3;
    options.tvWeight = 0;
    Solver solver(Device::GetDefault(), std::make_shared<Twice>(), options);
    std::vector<float> values{ 2, 8, -4, 6 };
    solver.CopyFromHost(Solver::Array::Sinogram, values.data());
    solver.Run();
    solver.CopyToHost(Solver::Array::Volume, values.data());
    EXPECT_THAT(values, ::testing::Pointwise(::testing::FloatNear(1e-5F), { 1, 4, -2, 3 })) << name;
  }
}

class EachSolver : public ::testing::TestWithParam<Algorithm>
{
protected:
  EachSolver()
  {
    m_Scene.options.algorithm = GetParam();
    m_Scene.options.tvWeight = 0.001;
  }

  Scene m_Scene{ { { 24, 22, 4 } }, { { 36, 4, 45 } } };
};

TEST_P(EachSolver, RecoversTheVolumeTimesTheFactorAndStopsAtTheTolerance)
{
  m_Scene.options.sinogramFactor = 3;
  EXPECT_LT(CompareByIndex(*m_Scene.Solve(), [&](const auto & at) { return 3 * m_Scene.truth->GetPixel(at); }), 0.02);
  EXPECT_EQ(m_Scene.residuals.size(), m_Scene.options.CountIterations());
  m_Scene.options.tolerance = 0.05;
  m_Scene.Solve();
  EXPECT_LE(m_Scene.residuals.back(), 0.05);
  EXPECT_GT(m_Scene.residuals.at(m_Scene.residuals.size() - 2), 0.05);
}

TEST_P(EachSolver, KeepsMaskedVoxelsAndIgnoresMaskedRays)
{
  const auto rays = MakeImage(m_Scene.views->GetBufferedRegion(), 1);
  const auto voxels = MakeImage(m_Scene.truth->GetBufferedRegion(), 1);
  const auto start = MakeImage(m_Scene.truth->GetBufferedRegion(), 0);
  const Image::IndexType held{ { 12, 11, 2 } };
  voxels->SetPixel(held, 0);
  start->SetPixel(held, 7);
  std::fill_n(&rays->GetPixel({ { 0, 0, 9 } }), 200, 0.0F);
  m_Scene.filter->SetSinogramMask(rays);
  m_Scene.filter->SetVolumeMask(voxels);
  m_Scene.filter->SetInitialVolume(start);
  m_Scene.options.iterations = 4;
  const auto expected = m_Scene.Solve();
  EXPECT_EQ(expected->GetPixel(held), 7);
  std::fill_n(&m_Scene.views->GetPixel({ { 0, 0, 9 } }), 200, 1e9F);
  m_Scene.views->SetPixel({ { 18, 1, 9 } }, NAN);
  m_Scene.views->Modified();
  EXPECT_EQ(Compare(*m_Scene.Solve(), *expected), 0);
}

TEST_P(EachSolver, KeepsToBoundsOrRefusesThem)
{
  m_Scene.options.minimum = 0.1;
  m_Scene.options.maximum = 0.5;
  if (GetParam() == Algorithm::Cgls)
  {
    EXPECT_THAT(GetError([&] { m_Scene.Solve(); }), HasSubstr("CGLS cannot"));
    return;
  }
  const auto values = Stack(*m_Scene.Solve()).values;
  EXPECT_EQ(std::ranges::min(values), 0.1F);
  EXPECT_EQ(std::ranges::max(values), 0.5F);
}

TEST_P(EachSolver, WorksOnPitchedArraysAndInTheCallersBuffers)
{
  m_Scene.options.iterations = 3;
  const auto expected = m_Scene.Solve();
  const auto device = Device::GetDefault();
  Solver solver(device, *m_Scene.geometry, *m_Scene.views, *m_Scene.truth, m_Scene.options);
  constexpr std::size_t pitch = 41;
  std::vector<float> pitched(pitch * 4 * 45, NAN);
  for (std::size_t row = 0; row < 4UL * 45; ++row)
    std::copy_n(m_Scene.views->GetBufferPointer() + 36 * row, 36, &pitched[pitch * row]);
  solver.CopyFromHost(Solver::Array::Sinogram, pitched.data(), pitch);
  std::vector<float> packed(24UL * 22 * 4);
  const cl::Buffer own(device->GetContext(), CL_MEM_COPY_HOST_PTR, packed.size() * sizeof(float), packed.data());
  solver.Use(Solver::Array::Volume, own);
  solver.Run();
  device->GetComputeQueue().enqueueReadBuffer(own, CL_TRUE, 0, packed.size() * sizeof(float), packed.data());
  EXPECT_EQ(CompareByIndex(*expected, [&](const auto & at) { return packed[expected->ComputeOffset(at)]; }), 0);
  solver.CopyToHost(Solver::Array::Volume, pitched.data(), pitch);
  EXPECT_EQ(CompareByIndex(*expected, [&](const auto & at) { return pitched[(at[2] * 22 + at[1]) * pitch + at[0]]; }),
            0);
  EXPECT_TRUE(std::isnan(pitched[40]));
  EXPECT_THAT(GetError([&] { solver.Use(Solver::Array::Sinogram, own); }), HasSubstr("at least 25920 bytes"));
}

INSTANTIATE_TEST_SUITE_P(
  Of, EachSolver, ::testing::Values(Algorithm::Sirt, Algorithm::Sart, Algorithm::Cgls, Algorithm::TotalVariation));

TEST(Cgls, NeverRaisesTheResidualOfNoise)
{
  Scene scene({ { 24, 22, 4 } }, { { 36, 4, 45 } });
  scene.filter->SetInput(MakeNoise(scene.views->GetBufferedRegion()));
  scene.geometry->SetTilt(0.5);
  scene.options.algorithm = Algorithm::Cgls;
  scene.options.iterations = 60;
  scene.Solve();
  EXPECT_TRUE(std::is_sorted(scene.residuals.rbegin(), scene.residuals.rend()));
  EXPECT_LT(scene.residuals.back(), 0.95);
}

TEST(Solvers, RefuseAProblemThatDoesNotFitWithItsSize)
{
  Scene scene({ { 24, 22, 4 } }, { { 36, 4, 45 } });
  scene.filter->SetDevice(OpenVariant([](DeviceInfo & info) { info.globalMemory = 100000; }));
  EXPECT_THAT(GetError([&] { scene.Solve(); }), HasSubstr("KiB on the device"));
}

} // namespace
} // namespace lamino::testing
