#include "laminoDeviceWorker.h"

#include "laminoArithmetic.h"
#include "laminoBufferPool.h"
#include "laminoSlabPipeline.h"
#include "laminoStagingPool.h"
#include "laminoWorkShares.h"

namespace lamino
{
namespace
{

/** The slabs of the pass that starts at `next`, which moves past them. A slab may enclose slices that are not asked
 * for. */
std::vector<itk::ImageRegion<3>> TakeSlabs(itk::ImageRegion<3> slab,
                                           const std::vector<std::size_t> & slices,
                                           std::vector<std::size_t>::const_iterator & next,
                                           const PartSizes & parts)
{
  std::vector<itk::ImageRegion<3>> slabs;
  for (const std::size_t end = *next + parts.slicesPerPass; next != slices.end() && *next < end;)
  {
    const std::size_t first = *next;
    next = std::lower_bound(next, slices.end(), std::min(first + parts.slicesPerSlab, end));
    slab.SetIndex(2, static_cast<long>(first));
    slab.SetSize(2, next[-1] + 1 - first);
    slabs.push_back(slab);
  }
  return slabs;
}

} // namespace

DeviceWorker::DeviceWorker(const Job & job, Device::Pointer device, std::unique_ptr<CorrectedScan> views)
  : m_Job(job)
  , m_Whole(std::move(device))
  , m_Views(std::move(views))
{
  TakeShare(std::nullopt);
}

void DeviceWorker::TakeShare(std::optional<std::size_t> room)
{
  m_Share = m_Job.memory->Share(m_Whole->GetInfo(), m_Job.deviceCount, room);
  m_Device = std::make_shared<Device>(m_Whole, m_Share.device);
  ConnectViews();
}

void DeviceWorker::ConnectViews()
{
  if (!m_Views)
    m_Views = std::make_unique<CorrectedScan>(m_Job.plan->views);
  m_Views->SetDevice(m_Device);
  m_Views->GetReader().ReadAhead(m_Share.device.batchMemory);
}

void DeviceWorker::Retry(const std::function<void()> & work)
{
  for (;;)
    try
    {
      return work();
    }
    catch (const OutOfDeviceMemory &)
    {
      const std::size_t tried = std::min(m_Device->GetBufferPool().GetPeak(), m_Share.device.memory);
      m_Job.timings.Add(Stage::Reading, m_Views->GetReader().GetSecondsRead());
      m_Views.reset();
      m_Device.reset();
      TakeShare(tried / 4 * 3);
    }
}

Alignment DeviceWorker::FindAxis(const ProgressCallback & progress)
{
  Alignment found{};
  Retry([&] {
    const bool needsMore = m_Share.searchMemory != m_Share.device.memory;
    Device::Allowance larger = m_Share.device;
    larger.memory = m_Share.searchMemory;
    found =
      AlignScan(*m_Views, m_Job.plan->options.axis, needsMore ? std::make_shared<Device>(m_Whole, larger) : m_Device,
                progress, m_Job.plan->options.IsCenterOpen());
    if (needsMore)
    {
      m_Views.reset();
      ConnectViews();
    }
  });
  return found;
}

SampleExtent DeviceWorker::Survey(std::unique_ptr<CorrectedScan> views)
{
  const ReconstructionPlan & plan = *m_Job.plan;
  const Trajectory trajectory =
    views->MakeGeometry(plan.geometry->GetTilt(), plan.geometry->GetRoll(), plan.center, plan.centerRow)
      ->MakeTrajectory(*views->GetOutput());
  SampleExtent sample;
  Retry([&] {
    // A failed try must not hold on to the device's memory.
    const auto own = std::exchange(views, std::make_unique<CorrectedScan>(*views));
    own->SetDevice(m_Device);
    const std::size_t perBatch = std::max<std::size_t>(m_Job.memory->ChooseViewsToSurvey(m_Device->GetInfo()), 1);
    sample = SampleExtent::Survey(m_Device, own->GetOutput(), trajectory, 1, perBatch, [&] {
      const auto blank = own->GetBadPixelReport().blankViews;
      return std::set<std::size_t>(blank.begin(), blank.end());
    });
  });
  return sample;
}

void DeviceWorker::FollowPlan()
{
  const MemoryShare share = m_Job.memory->Share(m_Whole->GetInfo(), m_Job.deviceCount, std::nullopt);
  // A new share would lose what the corrections have found.
  if (share.device.memory >= m_Share.device.memory / 8 * 7 && m_Job.memory->ChooseParts(m_Device->GetInfo(), 1))
    m_Share.hostSlices = std::min(m_Share.hostSlices, share.hostSlices);
  else
    TakeShare(std::nullopt);
  m_Report = {};
}

double DeviceWorker::MeasureSpeed()
{
  double speed = 0;
  Retry([&] { speed = lamino::MeasureSpeed(m_Device); });
  return speed;
}

WorkReport DeviceWorker::Make(std::vector<std::size_t> slices, VolumeWriter & output, const ProgressCallback & progress)
{
  const auto size = m_Job.plan->grid->GetLargestPossibleRegion().GetSize();
  const auto total = static_cast<double>(slices.size());
  // The pass that finds rings comes first, and its share of the time is only a guess.
  const double ringShare = m_Job.plan->views.HasOwnPass() ? 0.1 : 0;
  Retry([&] {
    std::erase_if(slices, [&](std::size_t z) { return output.HasSlice(z); });
    if (slices.empty())
      return;
    const std::size_t span = slices.back() + 1 - slices.front();
    const auto parts = m_Job.memory->ChooseParts(m_Device->GetInfo(), span);
    if (!parts)
      throw OutOfDeviceMemory("No parts fit.");
    const auto report = [&](double fraction) {
      const double share = 1 - (1 - fraction) * static_cast<double>(slices.size()) / total;
      progress(share > 0 ? ringShare + (1 - ringShare) * share : 0);
    };
    m_Views->ObserveOwnPass([&](double fraction) { progress(ringShare * fraction); });

    // Where the next pass needs a slab's room, all of it leaves the device at once.
    const std::size_t enough = std::max(StagingPool::MaxSlots, parts->slicesPerPass < span ? parts->slicesPerSlab : 0);
    SlabWriter writer(output, size[0] * size[1] * sizeof(float), std::min(m_Share.hostSlices, enough), m_Job.timings);
    if (m_Job.plan->algorithm.parts != Reconstructor::Parts::Slabs)
      RunFilter(parts->slicesPerPass, writer, report);
    else
      Backproject(slices, *parts, writer, report);
    m_Job.timings.Add(Stage::Reading, m_Views->GetReader().GetSecondsRead());
  });
  return m_Report;
}

void DeviceWorker::Backproject(const std::vector<std::size_t> & slices,
                               const PartSizes & parts,
                               SlabWriter & writer,
                               const ProgressCallback & progress)
{
  // Pinning a byte takes as long as staging it twenty times, and there are two batches to pin.
  const std::size_t batches = DivideRoundingUp(slices.size(), parts.slicesPerPass) *
                              DivideRoundingUp(m_Job.plan->geometry->CountViews(), parts.viewsPerBatch);
  if (batches > 40 && !m_Device->GetInfo().sharesHostMemory)
    m_Views->GetReader().SetAllocator(
      [device = m_Device](std::size_t bytes) { return device->GetStagingPool().Pin(bytes); });
  SlabPipeline pipeline(*m_Job.plan, *m_Views, m_Device, parts, writer, m_Job.timings);
  double reached = 0;
  for (auto next = slices.begin(); next != slices.end(); ++m_Report.passes)
  {
    const auto before = static_cast<double>(next - slices.begin());
    const auto slabs = TakeSlabs(m_Job.plan->grid->GetLargestPossibleRegion(), slices, next, parts);
    const double count = static_cast<double>(next - slices.begin()) - before;
    pipeline.RunPass(slabs, [&](double fraction) {
      reached = (before + count * fraction) / static_cast<double>(slices.size());
      progress(reached);
    });
  }
  m_Report.badPixels = m_Views->GetBadPixelReport();
  while (!writer.Wait())
    progress(reached);
}

void DeviceWorker::RunFilter(std::size_t slicesPerPass, SlabWriter & writer, const ProgressCallback & progress)
{
  Reconstructor::Sources sources;
  const auto filter = m_Job.plan->algorithm.Connect(*m_Job.plan, *m_Views, sources);
  filter->SetDevice(m_Device);
  VolumeImage * volume = filter->GetOutput();
  const std::size_t total = volume->GetLargestPossibleRegion().GetSize(2);
  auto slab = volume->GetLargestPossibleRegion();
  const auto report = [&] {
    progress((static_cast<double>(slab.GetIndex(2)) + filter->GetProgress() * static_cast<double>(slab.GetSize(2))) /
             static_cast<double>(total));
  };
  filter->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) { report(); });
  const auto expectBlank = [&] { m_Job.plan->findings.ExpectBlank(m_Views->FindBlankViews()); };
  filter->AddObserver(itk::InitializeEvent(), [&](const itk::EventObject &) { expectBlank(); });
  for (std::size_t first = 0; first < total; first += slicesPerPass, ++m_Report.passes)
  {
    slab.SetIndex(2, static_cast<long>(first));
    slab.SetSize(2, std::min(slicesPerPass, total - first));
    volume->SetRequestedRegion(slab);
    filter->UpdateOnDevice();
    if (first == 0)
      expectBlank();
    writer.Push(first, GetPixelsOnDevice(m_Device, volume, slab));
    volume->ReleaseData();
    while (!writer.Wait())
      report();
  }
  m_Report.badPixels = m_Views->GetBadPixelReport();
  m_Job.plan->algorithm.Report(*filter, m_Report);
}

} // namespace lamino
