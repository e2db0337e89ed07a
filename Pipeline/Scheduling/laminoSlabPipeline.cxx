#include "laminoSlabPipeline.h"

namespace lamino
{

SlabPipeline::SlabPipeline(const ReconstructionPlan & plan,
                           CorrectedScan & views,
                           Device::Pointer device,
                           const PartSizes & parts,
                           SlabWriter & writer,
                           Timings & timings)
  : FilteredBackprojector(
      device, plan.options.raysPerVoxel, { parts.viewsPerBatch, parts.heldBatches, parts.residentSlabs })
  , m_Plan(plan)
  , m_Views(views)
  , m_Device(std::move(device))
  , m_Writer(writer)
  , m_Clock(m_Device, timings)
  , m_Observer(
      views.GetFirstFilter().AddObserver(itk::StartEvent(), [this](const auto &) { m_Clock.Enter(Stage::Correcting); }))
{}

SlabPipeline::~SlabPipeline()
{
  m_Views.GetFirstFilter().RemoveObserver(m_Observer);
  m_Clock.Collect();
}

void SlabPipeline::RunPass(const std::vector<Region> & regions, const ProgressCallback & progress)
{
  const ViewFilter filter(m_Device, m_Views.GetOutput(), m_Plan.trajectory, m_Plan.options.window, m_Plan.weights,
                          m_Plan.findings.blankViews);
  filter.GetLast().InPlaceOn();
  filter.GetLast().AddObserver(itk::StartEvent(), [this](const auto &) { m_Clock.Enter(Stage::Filtering); });

  Region span = regions.front();
  span.SetUpperIndex(regions.back().GetUpperIndex());
  m_Rows = m_Plan.FindRows(span);
  std::vector<Slab> slabs;
  slabs.reserve(regions.size());
  for (const Region & region : regions)
    slabs.push_back({ region, m_Plan.matrices, m_Plan.GetFiltered().GetTilt() });
  Run({ filter }, m_Rows, std::move(slabs), progress);
}

void SlabPipeline::AfterBatch(bool isLast)
{
  m_Clock.Enter(std::nullopt);
  if (isLast)
    m_Plan.findings.ExpectBlank(FindBlankViews(m_Rows));
}

std::set<std::size_t> SlabPipeline::FindBlankViews(const Region & rows)
{
  // A view is blank if it is so in the rows of the whole volume, however that is cut.
  const Region all = m_Plan.FindRows(m_Plan.grid->GetLargestPossibleRegion());
  const std::vector<std::size_t> suspects = m_Views.GetBadPixelReport().blankViews;
  for (const std::size_t view : suspects)
    if (m_CheckedViews.insert(view).second && rows != all && !m_Plan.Resamples())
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
