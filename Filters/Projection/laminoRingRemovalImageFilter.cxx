#include "laminoRingRemovalImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoStripeModel.h"
#include "laminoViewBatches.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

constexpr std::size_t Sectors = StripeProfiles::Count;

RingReport Summarise(const StripeModel & model)
{
  std::vector<float> shifts(model.offsets.size());
  std::ranges::transform(model.offsets, shifts.begin(), [](float offset) { return std::abs(offset); });
  for (const StripeModel::Bend & bend : model.bends)
    for (const float offset : bend.offsets)
      shifts[bend.pixel] = std::max(shifts[bend.pixel], std::abs(model.offsets[bend.pixel] + offset));
  for (const StripeModel::Gap & gap : model.gaps)
    shifts[gap.pixel] = 0;
  const auto shifted = std::ranges::count_if(shifts, [](float shift) { return shift > 0.005F; });
  return { shifts.size(), static_cast<std::size_t>(shifted), std::ranges::max(shifts), model.gaps.size() };
}

} // namespace

void RingRemovalImageFilter::VerifyInputInformation() const
{
  const auto & size = GetInput()->GetLargestPossibleRegion().GetSize();
  if (size[2] < Sectors || size[0] < StripeProfiles::MinWidth)
    Fail(fmt::format("Ring removal needs at least {} views and {} columns, but has {} and {}.", Sectors,
                     StripeProfiles::MinWidth, size[2], size[0]));
}

void RingRemovalImageFilter::EnlargeOutputRequestedRegion(itk::DataObject * /*output*/)
{
  RequestWholeAxis(*GetOutput(), 0);
}

ProgramSource RingRemovalImageFilter::GetSource() const
{
  return ProgramSource::Library("Rings.cl")
    .Define("PROFILES", Sectors)
    .Define("SORTS", m_Method == RingMethod::Sort)
    .DefineLanes(GetDevice()->GetInfo().vectorWidth);
}

void RingRemovalImageFilter::RequestInput(const ProjectionImage::RegionType & region)
{
  auto * input = const_cast<ProjectionImage *>(GetInput());
  input->SetRequestedRegion(region);
  UpdateLeavingOnDevice(input);
  // A source that cannot stream has widened the request.
  input->SetRequestedRegion(region);
}

StripeProfiles RingRemovalImageFilter::MeasureProfiles()
{
  const auto device = GetDevice();
  const DeviceInfo & info = device->GetInfo();
  const auto whole = GetInput()->GetLargestPossibleRegion();
  const cl_ulong frameSize = whole.GetSize(0) * whole.GetSize(1);
  const std::size_t frameBytes = frameSize * sizeof(float);
  const cl_ulong stride = RoundUp(frameSize, info.vectorWidth);
  const Buffer profiles(device, (Sectors + 1) * stride * sizeof(float));
  profiles.FillWithZeros();

  const std::size_t total = whole.GetSize(2);
  const std::size_t perSector = total / Sectors;
  const std::size_t room = GetRoom(info) / frameBytes;
  // A stack that fits stays, which saves reading it again.
  const bool keepsViews = room >= total + 2;
  const std::size_t perBatch = ChooseViewsPerBatch(info, whole.GetSize());
  const std::size_t perStep =
    keepsViews ? perSector : EvenPartSize(perSector, std::clamp<std::size_t>(room / Sectors, 1, perBatch));
  m_Views = {};
  const Buffer views(device,
                     ((keepsViews ? total : Sectors * perStep) + 2) * frameBytes + info.vectorWidth * sizeof(float));
  const auto fetch = [&](std::size_t first, std::size_t count, std::size_t slot, std::size_t done) {
    auto region = whole;
    region.SetIndex(2, whole.GetIndex(2) + static_cast<long>(first));
    region.SetSize(2, count);
    RequestInput(region);
    CopyBytes(GetInputPixels(GetInput()), 0, views, (slot + 1) * frameBytes, count * frameBytes);
    ReportQueuedProgress(views, static_cast<double>(done) / static_cast<double>(total));
  };
  for (std::size_t first = 0; keepsViews && first < total; first += perBatch)
    fetch(first, std::min(perBatch, total - first), first, first);
  Kernel accumulate(device, GetSource(), "accumulate");
  for (std::size_t first = 0; first < perSector; first += perStep)
  {
    const std::size_t count = std::min(perStep, perSector - first);
    for (std::size_t sector = 0; sector < Sectors && !keepsViews; ++sector)
      fetch(sector * total / Sectors + first, count, sector * count, first * Sectors + sector * count);
    accumulate.Run({ stride / info.vectorWidth }, views, frameSize, ToInt(keepsViews ? total : Sectors * count),
                   ToInt(count), 1 / static_cast<float>(perSector), profiles, stride);
  }
  m_Views = keepsViews ? views : Buffer();
  StripeProfiles measured{ whole.GetSize(0), whole.GetSize(1), m_Method == RingMethod::Sort && perSector >= 4, stride,
                           std::unique_ptr<float[]>(new float[(Sectors + 1) * stride]) };
  DownloadTable(profiles, measured.values.get());
  return measured;
}

Buffer RingRemovalImageFilter::FetchViews(const ProjectionImage::RegionType & region)
{
  if (!m_Views)
  {
    RequestInput(region);
    return TakeInputPixels();
  }
  auto kept = GetInput()->GetLargestPossibleRegion();
  kept.PadByRadius(itk::Size<3>{ { 0, 0, 1 } });
  const ByteBox box = MakeByteBox(kept, region, sizeof(float));
  Buffer views = AllocateOutputPixels();
  CopyBox(m_Views, box, views, box.Packed());
  return views;
}

void RingRemovalImageFilter::GenerateData()
{
  const auto device = GetDevice();
  if (const auto time = GetSettingsTime(*this); time != m_ModelTime)
  {
    m_Model = std::make_shared<StripeModel>(MeasureProfiles());
    m_Report = Summarise(*m_Model);
    m_Offsets = UploadTable(device, std::exchange(m_Model->offsets, {}));
    m_ModelTime = time;
  }
  const auto & whole = GetOutput()->GetLargestPossibleRegion();
  const auto region = GetOutput()->GetRequestedRegion();
  Buffer views = FetchViews(region);
  const cl_ulong pixels = region.GetSize(0) * region.GetSize(1);
  const cl_ulong first = (region.GetIndex(1) - whole.GetIndex(1)) * whole.GetSize(0);
  const WorkShape alongRows = GetDefaultWorkGroupShape(1);
  Kernel(device, GetSource(), "subtract")
    .RunShaped({ pixels, region.GetSize(2) }, alongRows, views, pixels, m_Offsets, first);
  const auto mend = [&](const char * kernel, const auto & faults) {
    std::decay_t<decltype(faults)> requested;
    for (const auto & fault : faults)
      if (fault.pixel >= first && fault.pixel < first + pixels)
        requested.emplace_back(fault).pixel -= first;
    if (!requested.empty())
      Kernel(device, GetSource(), kernel)
        .RunShaped({ requested.size(), region.GetSize(2) }, { 32, 1, 1 }, views, pixels, UploadTable(device, requested),
                   ToInt(requested.size()));
  };
  mend("straighten_bends", m_Model->bends);
  mend("bridge_gaps", m_Model->gaps);
  SetOutputPixels(std::move(views));
}

} // namespace lamino
