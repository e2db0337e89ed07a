#include "laminoFilteredBackprojector.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoViewBatches.h"

namespace lamino
{

FilteredBackprojector::FilteredBackprojector(Device::Pointer device, std::size_t raysPerVoxel, const Limits & limits)
  : m_Device(std::move(device))
  , m_RaysPerVoxel(raysPerVoxel)
  , m_Limits(limits)
{}

void FilteredBackprojector::Run(const std::vector<ViewFilter> & filters,
                                const Region & rows,
                                std::vector<Slab> slabs,
                                const std::function<void(double)> & progress)
{
  // So many backprojections keep the device busy while the next batch is uploaded.
  constexpr std::size_t enoughQueued = 3;
  const std::size_t batches = DivideRoundingUp(rows.GetSize(2), m_Limits.viewsPerBatch) * filters.size();
  m_LoadedBatches = 0;
  std::size_t total = 0;
  for (Slab & slab : slabs)
  {
    total += slab.region.GetSize(2) * rows.GetSize(2);
    const std::size_t firstBatch = slab.filter;
    m_Work.push_back({ std::move(slab), firstBatch });
  }
  for (auto & earlier : m_Queued)
    earlier.second = 0;

  for (std::size_t done = 0, queued = 0; !m_Work.empty();
       progress(static_cast<double>(done) / static_cast<double>(total)))
  {
    for (; m_Queued.size() > enoughQueued || (!m_Queued.empty() && !IsPending(m_Queued[0].first)); m_Queued.pop_front())
    {
      WaitFor(m_Queued[0].first);
      done += m_Queued[0].second;
    }
    const auto work = FindWork();
    const bool mayLoad = m_LoadedBatches < batches && m_Batches.size() < m_Limits.heldBatches;
    if (work != m_Work.end() && (!mayLoad || IsReading() || m_Queued.size() < enoughQueued))
    {
      AddBatch(*work);
      queued += m_Queued.back().second;
      AfterBackprojection(work->voxels, static_cast<double>(queued) / static_cast<double>(total));
      work->nextBatch += filters.size();
      if (work->nextBatch < batches)
        continue;
      Scale(work->voxels, Pi * std::cos(work->slab.tilt));
      Finish(work->slab, std::move(work->voxels));
      m_Work.erase(work);
    }
    else if (mayLoad)
    {
      LoadBatch(filters, rows);
      AfterBatch(m_LoadedBatches == batches);
    }
    else
      AwaitRoom();
  }
}

std::list<FilteredBackprojector::Work>::iterator FilteredBackprojector::FindWork()
{
  std::size_t resident = CountLeavingSlabs();
  for (auto work = m_Work.begin(); work != m_Work.end() && (++resident <= m_Limits.residentSlabs || work->voxels);
       ++work)
    if (work->nextBatch < m_LoadedBatches)
      return work;
  return m_Work.end();
}

void FilteredBackprojector::LoadBatch(const std::vector<ViewFilter> & filters, Region rows)
{
  const std::size_t filter = m_LoadedBatches % filters.size();
  const std::size_t first = m_LoadedBatches++ / filters.size() * m_Limits.viewsPerBatch;
  rows.SetIndex(2, rows.GetIndex(2) + static_cast<long>(first));
  rows.SetSize(2, std::min(m_Limits.viewsPerBatch, rows.GetSize(2) - first));
  ProjectionImage * filtered = filters[filter].GetLast().GetOutput();
  filtered->UpdateOutputInformation();
  rows.Crop(filtered->GetLargestPossibleRegion());
  filtered->SetRequestedRegion(rows);
  UpdateLeavingOnDevice(filtered);
  const auto waiting = std::ranges::count_if(m_Work, [&](const Work & work) { return work.slab.filter == filter; });
  m_Batches.push_back({ filtered->GetBufferedRegion(),
                        GetPixelsOnDevice(m_Device, filtered, filtered->GetBufferedRegion()),
                        static_cast<std::size_t>(waiting) });
  m_Batches.back().region.SetIndex(2, static_cast<long>(first));
  filtered->ReleaseData();
}

void FilteredBackprojector::AddBatch(Work & work)
{
  Batch & batch = m_Batches[work.nextBatch - (m_LoadedBatches - m_Batches.size())];
  const Region & region = work.slab.region;
  if (!work.voxels)
  {
    work.backprojector.emplace(m_Device, std::move(work.slab.matrices), region,
                               Backprojector::Options{ batch.region, m_RaysPerVoxel, true });
    work.voxels = Buffer(m_Device, region.GetNumberOfPixels() * sizeof(float));
    work.voxels.FillWithZeros();
  }
  BeforeBackprojection();
  work.backprojector->Add(batch.pixels, batch.region, work.voxels, [](double /*fraction*/) {});
  m_Queued.emplace_back(work.voxels.GetLastUse(), region.GetSize(2) * batch.region.GetSize(2));
  --batch.waitingSlabs;
  while (!m_Batches.empty() && m_Batches.front().waitingSlabs == 0)
    m_Batches.pop_front();
}

std::vector<Buffer> BackprojectOnDevice(const FilteredBackprojectionImageFilter & owner,
                                        const std::vector<ViewFilter> & filters,
                                        const itk::ImageRegion<3> & rows,
                                        std::vector<FilteredBackprojector::Slab> slabs,
                                        const std::function<void(const Buffer &, double)> & queued)
{
  // With one batch at a time, slabs finish in the order of their filters, and else in their own.
  struct Collector : FilteredBackprojector
  {
    using FilteredBackprojector::FilteredBackprojector;
    void Finish(const Slab & /*slab*/, Buffer voxels) override { finished.push_back(std::move(voxels)); }
    void AfterBackprojection(const Buffer & voxels, double fraction) override { report(voxels, fraction); }
    std::vector<Buffer> finished;
    std::function<void(const Buffer &, double)> report;
  };
  const auto & stack = owner.GetInput()->GetLargestPossibleRegion();
  Collector collector(owner.GetDevice(), owner.GetRaysPerVoxelDimension(),
                      { ChooseViewsPerBatch(owner.GetDevice()->GetInfo(), stack.GetSize()) });
  collector.report = queued;
  collector.Run(filters, rows, std::move(slabs), [](double /*fraction*/) {});
  // Otherwise the next Update() of the input's source would give only the last batch.
  const_cast<ProjectionImage *>(owner.GetInput())->SetRequestedRegionToLargestPossibleRegion();
  return std::move(collector.finished);
}

} // namespace lamino
