// Uses each name in the manual of release 0.1.0, so that such programs still compile and link with the installed files.
#include <laminoArithmetic.h>
#include <laminoBackprojectionImageFilter.h>
#include <laminoBinningImageFilter.h>
#include <laminoConeWeightImageFilter.h>
#include <laminoCorrectedScan.h>
#include <laminoDetectorCropImageFilter.h>
#include <laminoDiscreteGaussianImageFilter.h>
#include <laminoFactories.h>
#include <laminoFileFiltering.h>
#include <laminoFlatFieldCorrectionImageFilter.h>
#include <laminoForwardProjectionImageFilter.h>
#include <laminoIterativeReconstructionImageFilter.h>
#include <laminoKernelImageFilter.h>
#include <laminoMedianImageFilter.h>
#include <laminoPaganinImageFilter.h>
#include <laminoPhantomProjectionSource.h>
#include <laminoPlaneImageFilters.h>
#include <laminoProjection.h>
#include <laminoRampImageFilter.h>
#include <laminoReconstruction.h>
#include <laminoScanSurvey.h>
#include <laminoSelfTest.h>
#include <laminoSeparableConvolutionImageFilter.h>
#include <laminoSeparableMedianImageFilter.h>
#include <laminoSimulation.h>
#include <laminoSolver.h>
#include <laminoTuner.h>
#include <laminoUfoParameters.h>
#include <laminoVolumeClearImageFilter.h>
#include <laminoVolumeGrid.h>
#include <laminoVolumeNormalizeImageFilter.h>
#include <laminoZingerRemovalImageFilter.h>

using namespace lamino;

namespace
{

template <typename... TFilters>
void MakeEach(const Device::Pointer & device)
{
  (TFilters::New()->SetDevice(device), ...);
}

void UseFilters(const Device::Pointer & device, const Geometry::Pointer & geometry, ProjectionImage * views)
{
  MakeEach<BackprojectionImageFilter, BinningImageFilter, ConeWeightImageFilter, DetectorCropImageFilter,
           DiscreteGaussianImageFilter<VolumeImage>, FilteredBackprojectionImageFilter, ForwardProjectionImageFilter,
           IterativeReconstructionImageFilter, MedianImageFilter<VolumeImage>, PaganinImageFilter, RampImageFilter,
           RingRemovalImageFilter, SeparableMedianImageFilter<VolumeImage>, SinogramToStackImageFilter,
           SliceToVolumeImageFilter, SweepImageFilter, VolumeClearImageFilter, VolumeNormalizeImageFilter,
           ZingerRemovalImageFilter>(device);
  const auto correct = FlatFieldCorrectionImageFilter<ProjectionImage, ProjectionImage>::New();
  correct->InputIsLineIntegralsOn();
  correct->SetFlatTimes({});
  correct->UpdateOnDevice();
  correct->GetBadPixelReport();
  const auto convolve = SeparableConvolutionImageFilter<VolumeImage>::New();
  convolve->SetTaps({ 1, 2, 1 });
  convolve->SetBorder(Border::Mirror);
  BackprojectionImageFilter::New()->SetViewRange(0, 1);
  FilteredBackprojectionImageFilter::New()->SetSkippedViews({ 0 });
  BinningImageFilter::New()->ToOutputIndex(0, 0);
  RampImageFilter::New()->InPlaceOn();
  PhantomProjectionSource::New()->SetPhantom(MakeBallsPhantom(8));
  RegisterFactories();
  RegisterFactoriesFor<itk::Image<short, 2>, itk::Image<double, 2>>();
  Kernel(device, ProgramSource::Text("own", "").Define("N", 1), "own").Run({ 1 }, Buffer(device, 4));
  ProgramSource::File("own.cl");

  Solver solver(device, *geometry, *views, *MakeVolumeGrid({ { 8, 8, 8 } }), SolverOptions());
  solver.Use(Solver::Array::Volume, cl::Buffer());
  solver.CopyFromHost(Solver::Array::Sinogram, views->GetBufferPointer());
  solver.Run();
  solver.CopyToHost(Solver::Array::Sinogram, views->GetBufferPointer());
  try
  {
    geometry->SetCenter(GeometryEstimator().Run(views, *geometry).center.value);
  }
  catch (const Undecided &)
  {
    geometry->SetConeBeam(ConeBeam{ 1, 2 });
    geometry->SetVectors({ { ViewVectors::FromPlane({}) } });
  }
}

void UseFiles(const std::string & name)
{
  Device::SetDefault(Device::Open("nvidia"));
  const auto device = Device::GetDefault();
  CheckDevice(device, {});
  TuneDevice(device, {});
  Reconstruction::Options options;
  options.scan.path = name;
  options.axis.tilt = Radians(30);
  options.memory.device = 1U << 30U;
  Reconstruction(options).Run(Device::OpenAll("all", options.ranks->GetOwnOnHost(), options.ranks->GetCountOnHost()));
  const ScanSurvey survey{ Scan(name) };
  CorrectedScan views(options.scan, options.corrections);
  AlignScan(views, options.axis, device);
  VolumeWriter writer({ name, "" }, *views.GetOutput());
  writer.Write(views.GetScan().ReadViews()->GetOutput(), 1);
  writer.Commit();
  ProjectFile({}, device);
  Simulate({});
  PendingOutput output(name, false, 0);
  FilterFile(ImageFile(name), MakeMedian(PixelType::Of<float>(), PixelType::Of<float>(), {}), device, output);
  UseFilters(device, UfoParameters().MakeGeometry(), views.GetOutput());
  device->Finish();
}

} // namespace

int main(int argc, char ** argv)
{
  if (argc > 1)
    UseFiles(argv[1]);
}
