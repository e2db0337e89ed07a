#include "laminoTestPipelines.h"

#include "laminoBackprojectionImageFilter.h"
#include "laminoPhantomProjectionSource.h"
#include "laminoVolumeClearImageFilter.h"
#include "laminoVolumeGrid.h"

#include <numbers>

namespace lamino::testing
{
namespace
{

Setup MakeOffCentreSetup(const Case & test)
{
  Setup setup = MakeSetup(test.stack, test.tilt, test.roll);
  setup.center += 0.37;
  setup.centerRow -= 0.21;
  return setup;
}

} // namespace

Image::Pointer ProjectPhantom(const Phantom & phantom, const Setup & setup, const itk::Size<2> & detector)
{
  auto source = PhantomProjectionSource::New();
  source->SetPhantom(phantom);
  source->SetGeometry(MakeGeometry(setup));
  source->SetDetectorSize(detector);
  return Run(source);
}

Image::Pointer RunBackprojection(const Image * views,
                                 const Geometry * geometry,
                                 const Image * grid,
                                 const Device::Pointer & device)
{
  auto clear = VolumeClearImageFilter::New();
  clear->SetDevice(device);
  clear->SetInput(grid);
  auto backproject = BackprojectionImageFilter::New();
  backproject->SetDevice(device);
  backproject->SetInput(clear->GetOutput());
  backproject->SetProjections(views);
  backproject->SetGeometry(geometry);
  return Run(backproject);
}

FilteredBackprojectionImageFilter::Pointer MakeFbp(const Image * views,
                                                   const Setup & setup,
                                                   const Image * grid,
                                                   const Device::Pointer & device)
{
  auto fbp = FilteredBackprojectionImageFilter::New();
  fbp->SetDevice(device);
  fbp->SetInput(views);
  fbp->SetGeometry(MakeGeometry(setup));
  fbp->SetVolumeGrid(grid);
  return fbp;
}

double GetBackprojectionError(const Case & test, const Device::Pointer & device)
{
  const auto views = MakeNoise(test.stack);
  const Setup setup = MakeOffCentreSetup(test);
  const auto volume =
    RunBackprojection(views, MakeGeometry(setup), MakeVolumeGrid(test.volume, test.voxelSize, test.offset), device);
  const Stack stack(*views);
  return CompareByPosition(*volume, [&](const Point & point) { return Backproject(setup, stack, point); });
}

double GetFbpError(const Case & test, const Device::Pointer & device)
{
  const auto views = MakeNoise(test.stack);
  const Setup setup = MakeOffCentreSetup(test);
  const auto volume = Run(MakeFbp(views, setup, MakeVolumeGrid(test.volume, test.voxelSize, test.offset), device));
  const Stack filtered = FilterRows(Stack(*views));
  const double scale =
    std::numbers::pi * std::cos(test.tilt * std::numbers::pi / 180) / static_cast<double>(test.stack[2]);
  return CompareByPosition(*volume, [&](const Point & point) { return scale * Backproject(setup, filtered, point); });
}

} // namespace lamino::testing
