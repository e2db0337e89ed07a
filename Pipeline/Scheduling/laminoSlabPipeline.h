#pragma once

#include "laminoFilteredBackprojector.h"
#include "laminoMemoryModel.h"
#include "laminoSlabWriter.h"

namespace lamino
{

/** Filtered backprojection of a volume's slabs on one device, while views are read and finished slabs written.
 */
class SlabPipeline : FilteredBackprojector
{
public:
  /** `views` runs on `device`. */
  SlabPipeline(const ReconstructionPlan & plan,
               CorrectedScan & views,
               Device::Pointer device,
               const PartSizes & parts,
               SlabWriter & writer,
               Timings & timings);
  SlabPipeline(const SlabPipeline &) = delete;
  SlabPipeline & operator=(const SlabPipeline &) = delete;
  ~SlabPipeline() override;

  /** Makes these slabs from one pass over the scan, and returns once the writer has the last. It throws BlankViewsFound
   * before any slab is finished, or not at all. */
  void RunPass(const std::vector<Region> & regions, const ProgressCallback & progress);

private:
  void Finish(const Slab & slab, Buffer voxels) override { m_Writer.Push(slab.region.GetIndex(2), std::move(voxels)); }
  std::size_t CountLeavingSlabs() override { return m_Writer.CountSlabs(); }
  void AwaitRoom() override { m_Writer.Wait(); }
  bool IsReading() const override { return m_Views.GetReader().IsReading(); }
  void AfterBatch(bool isLast) override;
  void BeforeBackprojection() override { m_Clock.Enter(Stage::Backprojecting); }
  void AfterBackprojection(const Buffer & /*voxels*/, double /*fraction*/) override { m_Clock.Enter(std::nullopt); }
  std::set<std::size_t> FindBlankViews(const Region & rows);

  const ReconstructionPlan & m_Plan;
  CorrectedScan & m_Views;
  Device::Pointer m_Device;
  SlabWriter & m_Writer;
  DeviceClock m_Clock;
  unsigned long m_Observer;
  /** Views that looked blank in some rows, and have been read in all. */
  std::set<std::size_t> m_CheckedViews;

  /** Those of the pass. */
  Region m_Rows;
};

} // namespace lamino
