#include "laminoRingRemovalImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoSettingsTime.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

constexpr std::size_t Sectors = StripeProfiles::Count;

} // namespace

void RingRemovalImageFilter::SetMethod(RingMethod method)
{
  m_Method = method;
  Modified();
}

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
    .Define("PROFILES", ToInt(Sectors))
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

  // Enough views per request to keep all cores reading.
  constexpr std::size_t enoughViews = 32;
  const std::size_t perSector = whole.GetSize(2) / Sectors;
  const std::size_t room = std::min(info.maxAllocation / 2, info.globalMemory / 8) / (Sectors * frameBytes);
  const std::size_t perStep = EvenPartSize(perSector, std::clamp<std::size_t>(room, 1, enoughViews));
  const Buffer views(device, Sectors * perStep * frameBytes + (info.vectorWidth + 2) * sizeof(float));
  views.FillWithZeros();
  Kernel accumulate(device, GetSource(), "accumulate");
  for (std::size_t first = 0; first < perSector; first += perStep)
  {
    const std::size_t count = std::min(perStep, perSector - first);
    const ByteBox part = ByteBox::Whole(count * frameBytes);
    for (std::size_t sector = 0; sector < Sectors; ++sector)
    {
      auto region = whole;
      region.SetIndex(2, whole.GetIndex(2) + static_cast<long>(sector * whole.GetSize(2) / Sectors + first));
      region.SetSize(2, count);
      RequestInput(region);
      CopyBox(GetInputPixels(GetInput()), part, views,
              { { views.GetSize(), 1, 1 }, { sizeof(float) + sector * part.GetBytes(), 0, 0 }, part.size });
      ReportQueuedProgress(views, static_cast<double>(first * Sectors + sector * count) /
                                    static_cast<double>(whole.GetSize(2)));
    }
    accumulate.Run({ stride / info.vectorWidth }, views, frameSize, ToInt(count), 1 / static_cast<float>(perSector),
                   profiles, stride);
  }
  StripeProfiles measured{ whole.GetSize(0), whole.GetSize(1), m_Method == RingMethod::Sort && perSector >= 4, stride,
                           std::unique_ptr<float[]>(new float[(Sectors + 1) * stride]) };
  DownloadTable(profiles, measured.values.get());
  return measured;
}

void RingRemovalImageFilter::GenerateData()
{
  const auto device = GetDevice();
  if (const auto time = GetSettingsTime(*this); time != m_ModelTime)
  {
    StripeModel model(MeasureProfiles());
    m_Gaps = std::move(model.gaps);
    m_Bends = std::move(model.bends);
    m_Offsets = UploadTable(device, model.offsets);
    m_ModelTime = time;
  }
  const auto & whole = GetOutput()->GetLargestPossibleRegion();
  const auto region = GetOutput()->GetRequestedRegion();
  RequestInput(region);
  Buffer views = TakeInputPixels();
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
  mend("straighten_bends", m_Bends);
  mend("bridge_gaps", m_Gaps);
  SetOutputPixels(std::move(views));
}

} // namespace lamino
