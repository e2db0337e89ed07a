#include "laminoSlabPipeline.h"

#include "laminoArithmetic.h"
#include "laminoScale.h"

namespace lamino
{
namespace
{

/** So many backprojections keep the device busy while the next batch is uploaded. */
constexpr std::size_t EnoughQueued = 3;

} // namespace

SlabPipeline::SlabPipeline(const ReconstructionOptions & options,
                           const ReconstructionPlan & plan,
                           CorrectedScan & views,
                           Device::Pointer device,
                           const PartSizes & parts,
                           Timings & timings)
  : m_Options(options)
  , m_Plan(plan)
  , m_Views(views)
  , m_Device(std::move(device))
  , m_Parts(parts)
  , m_Clock(m_Device, timings)
  , m_Observer(
      views.GetFirstFilter().AddObserver(itk::StartEvent(), [this](const auto &) { m_Clock.Enter(Stage::Correcting); }))
{}

SlabPipeline::~SlabPipeline()
{
  m_Views.GetFirstFilter().RemoveObserver(m_Observer);
  m_Clock.Collect();
}

void SlabPipeline::RunPass(const std::vector<Region> & regions, SlabWriter & writer, const ProgressCallback & progress)
{
  const ViewFilter filter(m_Device, m_Views.GetOutput(), *m_Plan.geometry, m_Options.window, m_Plan.weights,
                          m_Plan.findings.blankViews);
  filter.GetLast().InPlaceOn();
  filter.GetLast().AddObserver(itk::StartEvent(), [this](const auto &) { m_Clock.Enter(Stage::Filtering); });
  filter.GetLast().UpdateOutputInformation();
  Region span = regions.front();
  span.SetUpperIndex(regions.back().GetUpperIndex());
  const Region rows = m_Plan.FindRows(m_Options, m_Views, span);
  const std::size_t batches = DivideRoundingUp(m_Plan.matrices.size(), m_Parts.viewsPerBatch);

  m_Slabs.clear();
  m_Batches.clear();
  m_LoadedBatches = 0;
  std::size_t total = 0;
  for (const Region & region : regions)
  {
    m_Slabs.push_back({ region });
    total += region.GetSize(2) * m_Plan.matrices.size();
  }
  for (auto & earlier : m_Queued)
    earlier.second = 0;

  for (std::size_t done = 0; !m_Slabs.empty(); progress(static_cast<double>(done) / static_cast<double>(total)))
  {
    for (; m_Queued.size() > EnoughQueued || (!m_Queued.empty() && !IsPending(m_Queued[0].first)); m_Queued.pop_front())
    {
      WaitFor(m_Queued[0].first);
      done += m_Queued[0].second;
    }
    Slab * slab = FindSlabToAdvance(writer);
    const bool mayLoad = m_LoadedBatches < batches && m_Batches.size() < m_Parts.heldBatches;
    if (slab != nullptr && (!mayLoad || m_Views.GetReader().IsReading() || m_Queued.size() < EnoughQueued))
    {
      AddBatch(*slab);
      if (slab->nextBatch < batches)
        continue;
      Scale(slab->voxels, Pi * std::cos(m_Plan.geometry->GetTilt()));
      writer.Push(slab->region.GetIndex(2), std::move(slab->voxels));
      m_Slabs.remove_if([&](const Slab & other) { return &other == slab; });
    }
    else if (mayLoad)
    {
      LoadBatch(filter, rows);
      if (m_LoadedBatches == batches)
        m_Plan.findings.ExpectBlank(FindBlankViews(rows));
    }
    else
      writer.Wait();
  }
}

SlabPipeline::Slab * SlabPipeline::FindSlabToAdvance(SlabWriter & writer)
{
  std::size_t resident = writer.CountSlabs();
  for (Slab & slab : m_Slabs)
    if (++resident > m_Parts.residentSlabs && !slab.voxels)
      break;
    else if (slab.nextBatch < m_LoadedBatches)
      return &slab;
  return nullptr;
}

void SlabPipeline::LoadBatch(const ViewFilter & filter, Region rows)
{
  const std::size_t first = m_LoadedBatches++ * m_Parts.viewsPerBatch;
  rows.SetIndex(2, static_cast<long>(first));
  rows.SetSize(2, std::min(m_Parts.viewsPerBatch, m_Plan.matrices.size() - first));
  ProjectionImage * filtered = filter.GetLast().GetOutput();
  filtered->SetRequestedRegion(rows);
  UpdateLeavingOnDevice(filtered);
  m_Batches.push_back(
    { filtered->GetBufferedRegion(), GetPixelsOnDevice(m_Device, filtered, filtered->GetBufferedRegion()) });
  filtered->ReleaseData();
  m_Clock.Enter(std::nullopt);
}

void SlabPipeline::AddBatch(Slab & slab)
{
  const std::size_t firstHeld = m_LoadedBatches - m_Batches.size();
  const Batch & batch = m_Batches[slab.nextBatch - firstHeld];
  if (!slab.voxels)
  {
    slab.backprojector.emplace(m_Device, m_Plan.matrices, slab.region,
                               Backprojector::Options{ batch.region, m_Options.raysPerVoxel, true });
    slab.voxels = Buffer(m_Device, slab.region.GetNumberOfPixels() * sizeof(float));
    slab.voxels.FillWithZeros();
  }
  m_Clock.Enter(Stage::Backprojecting);
  slab.backprojector->Add(batch.pixels, batch.region, slab.voxels, [](double /*fraction*/) {});
  m_Queued.emplace_back(m_Clock.Enter(std::nullopt), slab.region.GetSize(2) * batch.region.GetSize(2));
  // The last slab is the last to get each batch.
  ++slab.nextBatch;
  if (&slab == &m_Slabs.back())
    m_Batches.pop_front();
}

std::set<std::size_t> SlabPipeline::FindBlankViews(const Region & rows)
{
  // A view is blank if it is so in the rows of the whole volume, however that is cut.
  const Region all = m_Plan.FindRows(m_Options, m_Views, m_Plan.grid->GetLargestPossibleRegion());
  const std::vector<std::size_t> suspects = m_Views.GetBadPixelReport().blankViews;
  for (const std::size_t view : suspects)
    if (m_CheckedViews.insert(view).second && rows != all)
      for (std::size_t row = 0; row < all.GetSize(1); row += rows.GetSize(1))
      {
        Region band({ { all.GetIndex(0), all.GetIndex(1) + static_cast<long>(row), static_cast<long>(view) } },
                    { { all.GetSize(0), std::min(rows.GetSize(1), all.GetSize(1) - row), 1 } });
        m_Views.GetOutput()->SetRequestedRegion(band);
        UpdateLeavingOnDevice(m_Views.GetOutput());
      }
  m_Clock.Enter(std::nullopt);
  return suspects.empty() ? std::set<std::size_t>() : m_Views.FindBlankViews();
}

} // namespace lamino
