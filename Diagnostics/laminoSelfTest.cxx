#include "laminoSelfTest.h"

#include "laminoArithmetic.h"
#include "laminoGeometryEstimator.h"
#include "laminoPhantomProjectionSource.h"
#include "laminoTrials.h"

namespace lamino
{
namespace
{

/** The centre's error, as a share of the width. */
double TryAlignment(const Device::Pointer & device)
{
  constexpr double width = 64;
  constexpr double center = 33.2;
  const auto truth = MakeFullTurn(90, Radians(30));
  truth->SetCenter(center);
  auto views = PhantomProjectionSource::New();
  views->SetGeometry(truth);
  views->SetPhantom(MakeBallsPhantom(width));
  views->SetDetectorSize(itk::Size<2>::Filled(static_cast<std::size_t>(width)));
  const Alignment found =
    GeometryEstimator{ device, false, {}, {} }.Run(views->GetOutput(), *MakeFullTurn(90, Radians(30)));
  return std::abs(found.center.value - center) / width;
}

} // namespace

bool CheckDevice(const Device::Pointer & device, const std::function<void(const CheckResult &)> & report)
{
  bool allPassed = true;
  const auto measure = [&](const char * family, double tolerance, const std::function<double()> & getError) {
    CheckResult result{ family, NAN, tolerance, {} };
    try
    {
      result.error = getError();
    }
    catch (const itk::ExceptionObject & error)
    {
      result.failure = error.GetDescription();
    }
    allPassed = allPassed && result.Passed();
    report(result);
  };
  // Odd sizes leave work-groups part empty.
  TrialMaker maker{ device, { { 43, 41, 35 } }, 37 };
  const auto check = [&](const char * family, double tolerance, auto make, auto... arguments) {
    measure(family, tolerance, [&] { return std::apply(MeasureError, (maker.*make)(arguments...).Sample()); });
  };
  // The larger tolerances are those of the methods, against analytic shapes.
  check("flat field", 1e-5, &TrialMaker::FlatField);
  check("zingers", 1e-3, &TrialMaker::Zingers);
  check("rings", 5e-3, &TrialMaker::Rings);
  check("phase retrieval", 1e-3, &TrialMaker::Paganin);
  check("binning", 1e-5, &TrialMaker::Binning);
  check("ramp", 1e-5, &TrialMaker::Ramp);
  check("backprojection", 1e-5, &TrialMaker::Backprojection, 0, false);
  check("backprojection under roll", 1e-5, &TrialMaker::Backprojection, Radians(10), false);
  check("backprojection in a cone", 1e-5, &TrialMaker::Backprojection, 0, true);
  check("backprojection in 2D", 1e-5, &TrialMaker::FanBackprojection);
  check("forward projection", 0.02, &TrialMaker::Projection, Radians(30));
  check("CGLS", 0.05, &TrialMaker::Solver, Algorithm::Cgls, 12, Radians(1), 0, false);
  check("total variation", 0.05, &TrialMaker::Solver, Algorithm::TotalVariation, 30, Radians(1), Radians(5), true);
  measure("alignment", 0.003, [&] { return TryAlignment(device); });
  check("small median", 0, &TrialMaker::Median, 1);
  check("large median", 0, &TrialMaker::Median, 12);
  check("convolution", 1e-5, &TrialMaker::Convolution, 3);
  if (DeviceInfo info = device->GetInfo(); info.hasFastLocalMemory)
  {
    // Some kernels are only chosen for views that lie close together, and for problems that fill the device.
    info.FavourTiles();
    maker = { std::make_shared<Device>(info), maker.size, 150 };
    check("forward projection by tiles", 0.02, &TrialMaker::Projection, Radians(40));
    check("CGLS by tiles", 0.05, &TrialMaker::Solver, Algorithm::Cgls, 12, Radians(1), Radians(2), false);
    check("2D backprojection by tiles", 1e-5, &TrialMaker::FanBackprojection);
    check("2D projection by tiles", 0.02, &TrialMaker::PlaneProjection);
  }
  return allPassed;
}

} // namespace lamino
