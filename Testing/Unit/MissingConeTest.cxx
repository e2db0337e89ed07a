#include "laminoFilteredBackprojectionImageFilter.h"
#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoPhantomProjectionSource.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"
#include "laminoVolumeGrid.h"

#include <itkImageRegionIteratorWithIndex.h>

#include <random>

namespace lamino::testing
{
namespace
{

/** The share of the unit voxel at `middle` that lies in the shape, from 4 x 4 x 4 points. */
double GetCoverage(const Shape & shape, const Point & middle)
{
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (std::abs(middle[axis] - shape.center[axis]) > shape.halfSize[axis] + 0.5)
      return 0;
  int inside = 0;
  for (int sample = 0; sample < 64; ++sample)
  {
    Point at;
    for (std::size_t axis = 0; axis < 3; ++axis)
      at[axis] =
        std::abs(middle[axis] - shape.center[axis] + ((sample >> 2 * axis) % 4 - 1.5) / 4) / shape.halfSize[axis];
    const double across = shape.kind == Shape::Kind::Box ? std::max(at[0], at[1]) : std::hypot(at[0], at[1]);
    inside += (shape.kind == Shape::Kind::Ball ? std::hypot(across, at[2]) : std::max(across, at[2])) < 1 ? 1 : 0;
  }
  return inside / 64.0;
}

TEST(TotalVariation, HalvesTheErrorOfFilteredBackprojectionOnANoisyBoard)
{
  constexpr double photons = 2000;
  constexpr double width = 96;
  const Image::SizeType stack{ { 96, 60, 96 } };
  const Phantom board = MakeBoardPhantom(width);
  auto project = PhantomProjectionSource::New();
  project->SetPhantom(board);
  project->SetGeometry(MakeGeometry(MakeSetup(stack, 30)));
  project->SetDetectorSize({ { stack[0], stack[1] } });
  const auto views = testing::Run(project);
  std::mt19937 random(1);
  for (itk::ImageRegionIteratorWithIndex<Image> it(views, views->GetBufferedRegion()); !it.IsAtEnd(); ++it)
    it.Set(static_cast<float>(-std::log(std::poisson_distribution(photons * std::exp(-it.Get()))(random) / photons)));

  const auto truth = MakeVolumeGrid({ { 72, 72, 24 } });
  const auto slab = MakeImage(truth->GetLargestPossibleRegion());
  truth->SetRegions(slab->GetBufferedRegion());
  truth->Allocate(true);
  for (itk::ImageRegionIteratorWithIndex<Image> it(truth, truth->GetBufferedRegion()); !it.IsAtEnd(); ++it)
  {
    const Point at = GetPosition(*truth, it.GetIndex());
    for (const Shape & shape : board)
      it.Value() += static_cast<float>(shape.attenuation * GetCoverage(shape, at));
    slab->SetPixel(it.GetIndex(), at[2] > -0.04 * width && at[2] < 0.085 * width ? 1 : 0);
  }

  const auto measure = [&](const auto & filter) {
    filter->SetInput(views);
    filter->SetGeometry(project->GetGeometry());
    filter->SetVolumeGrid(truth);
    return Compare(*testing::Run(filter), *truth);
  };
  auto solve = IterativeReconstructionImageFilter::New();
  SolverOptions options;
  options.algorithm = Algorithm::TotalVariation;
  options.minimum = 0;
  solve->SetOptions(options);
  solve->SetVolumeMask(slab);
  EXPECT_LT(measure(solve), measure(FilteredBackprojectionImageFilter::New()) / 2);
}

} // namespace
} // namespace lamino::testing
