#include "laminoFilteredBackprojectionImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoBackprojectionImageFilter.h"

#include "laminoViewBatches.h"
#include "laminoViewFilter.h"
#include "laminoVolumeClearImageFilter.h"
#include "laminoVolumeNormalizeImageFilter.h"

namespace lamino
{
namespace
{

/** Runs one step of the inner pipeline and takes its result away from it. */
VolumeImage::Pointer Apply(DeviceImageFilter<VolumeImage> & step,
                           const VolumeImage * input,
                           const VolumeImage::RegionType & region)
{
  step.SetInput(input);
  VolumeImage::Pointer output = step.GetOutput();
  output->SetRequestedRegion(region);
  step.UpdateOnDevice();
  output->DisconnectPipeline();
  return output;
}

} // namespace

void FilteredBackprojectionImageFilter::SetWindow(RampWindow window)
{
  m_Window = window;
  Modified();
}

void FilteredBackprojectionImageFilter::VerifyInputInformation() const
{
  ReconstructionImageFilter::VerifyInputInformation();
  // An offset axis only ever allows more.
  if (!IsAxisOffset(*GetGeometry(), *GetInput()))
    ViewWeights(*GetGeometry(), *GetInput(), GetSkippedViews(), {}).Verify();
}

void FilteredBackprojectionImageFilter::GenerateData()
{
  const Geometry & geometry = *GetGeometry();
  const auto region = GetOutput()->GetRequestedRegion();
  auto grid = VolumeImage::New();
  grid->CopyInformation(GetOutput());

  auto clear = VolumeClearImageFilter::New();
  clear->SetDevice(GetDevice());

  const ViewFilter filter(GetDevice(), GetInput(), geometry, m_Window, WeighViews(geometry), GetSkippedViews());

  auto backproject = BackprojectionImageFilter::New();
  backproject->SetDevice(GetDevice());
  backproject->SetProjections(filter.GetLast().GetOutput());
  backproject->SetRaysPerVoxelDimension(m_RaysPerVoxelDimension);
  backproject->SetWeighsByDepth(true);
  backproject->SetGeometry(&geometry);
  backproject->InPlaceOn();

  auto normalize = VolumeNormalizeImageFilter::New();
  normalize->SetDevice(GetDevice());
  normalize->SetFactor(Pi * std::cos(geometry.GetTilt()));
  normalize->InPlaceOn();

  auto volume = Apply(*clear, grid, region);
  const std::size_t views = geometry.GetAngles().size();
  const std::size_t perBatch =
    ChooseViewsPerBatch(GetDevice()->GetInfo(), GetInput()->GetLargestPossibleRegion().GetSize());
  for (std::size_t first = 0; first < views; first += perBatch)
  {
    const std::size_t count = std::min(perBatch, views - first);
    backproject->SetViewRange(first, count);
    volume = Apply(*backproject, volume, region);
    ReportQueuedProgress(GetInputPixels(volume.GetPointer()),
                         static_cast<double>(first + count) / static_cast<double>(views));
  }
  SetOutputPixels(GetInputPixels(Apply(*normalize, volume, region).GetPointer()));
  // Otherwise the next Update() of the input's source would give only the last batch.
  const_cast<ProjectionImage *>(GetInput())->SetRequestedRegionToLargestPossibleRegion();
}

} // namespace lamino
