#include "laminoFilteredBackprojectionImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoBackprojectionImageFilter.h"
#include "laminoRampImageFilter.h"
#include "laminoViewShares.h"
#include "laminoVolumeClearImageFilter.h"
#include "laminoVolumeGrid.h"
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

FilteredBackprojectionImageFilter::FilteredBackprojectionImageFilter()
{
  AddRequiredInputName("Geometry");
}

void FilteredBackprojectionImageFilter::SetWindow(RampWindow window)
{
  m_Window = window;
  Modified();
}

void FilteredBackprojectionImageFilter::SetSkippedViews(std::set<std::size_t> views)
{
  m_SkippedViews = std::move(views);
  Modified();
}

std::vector<double> FilteredBackprojectionImageFilter::ComputeWeights() const
{
  std::vector<double> angles = GetGeometry()->GetAngles();
  if (!m_SkippedViews.empty() && *m_SkippedViews.rbegin() >= angles.size())
    Fail("A skipped view is past the end of the stack.");
  for (auto view = m_SkippedViews.rbegin(); view != m_SkippedViews.rend(); ++view)
    angles.erase(angles.begin() + static_cast<std::ptrdiff_t>(*view));
  std::vector<double> weights = ComputeViewShares(angles);
  for (const std::size_t view : m_SkippedViews)
    weights.insert(weights.begin() + static_cast<std::ptrdiff_t>(view), 0);
  return weights;
}

void FilteredBackprojectionImageFilter::VerifyInputInformation() const
{
  GetGeometry()->Verify(GetInput()->GetLargestPossibleRegion().GetSize(2));
  if (GetInput()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
    Fail("The stack of projections is empty.");
  if (GetVolumeGrid() != nullptr && GetVolumeGrid()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
    Fail("The volume grid has a size of zero.");
}

void FilteredBackprojectionImageFilter::GenerateOutputInformation()
{
  const double pixelSize = GetInput()->GetSpacing()[0];
  const std::array voxelSize{ pixelSize, pixelSize, pixelSize };
  if (GetVolumeGrid() != nullptr)
    GetOutput()->CopyInformation(GetVolumeGrid());
  else
    GetOutput()->CopyInformation(
      MakeVolumeGrid(GetDefaultVolumeSize(*GetGeometry(), *GetInput(), voxelSize), voxelSize));
}

std::size_t FilteredBackprojectionImageFilter::ChooseViewsPerBatch() const
{
  // Fewer views would spend their time on reading and writing the volume. Several batches are alive at once.
  constexpr std::size_t enoughViews = 128;
  const DeviceInfo & device = GetDevice()->GetInfo();
  const std::size_t maxBytes =
    std::min({ device.maxAllocation / 2, device.globalMemory / 16, std::size_t{ 2 } << 30U });
  const auto & size = GetInput()->GetLargestPossibleRegion().GetSize();
  return EvenPartSize(size[2], std::clamp<std::size_t>(maxBytes / (size[0] * size[1] * sizeof(float)), 1, enoughViews));
}

void FilteredBackprojectionImageFilter::GenerateData()
{
  const Geometry & geometry = *GetGeometry();
  const auto region = GetOutput()->GetRequestedRegion();
  auto grid = VolumeImage::New();
  grid->CopyInformation(GetOutput());

  auto clear = VolumeClearImageFilter::New();
  clear->SetDevice(GetDevice());

  auto ramp = RampImageFilter::New();
  ramp->SetDevice(GetDevice());
  ramp->SetInput(GetInput());
  ramp->SetWindow(m_Window);
  ramp->SetRoll(geometry.GetRoll());
  ramp->SetViewWeights(ComputeWeights());

  auto backproject = BackprojectionImageFilter::New();
  backproject->SetDevice(GetDevice());
  backproject->SetProjections(ramp->GetOutput());
  backproject->SetGeometry(&geometry);
  backproject->InPlaceOn();

  auto normalize = VolumeNormalizeImageFilter::New();
  normalize->SetDevice(GetDevice());
  normalize->SetFactor(Pi * std::cos(geometry.GetTilt()));
  normalize->InPlaceOn();

  auto volume = Apply(*clear, grid, region);
  const std::size_t views = geometry.GetAngles().size();
  const std::size_t perBatch = ChooseViewsPerBatch();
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
