#pragma once

#include "laminoBackprojector.h"
#include "laminoMemoryModel.h"
#include "laminoSlabWriter.h"
#include "laminoViewFilter.h"

namespace lamino
{

/** Filtered backprojection of a volume's slabs on one device, while views are read and finished slabs written.
 *
 * Filtered batches stay on the device until each slab of the pass has had them. The first slab that can go on does,
 * so slabs finish one after the other as far as memory allows. */
class SlabPipeline
{
public:
  using Region = itk::ImageRegion<3>;

  /** `views` runs on `device`. */
  SlabPipeline(const ReconstructionOptions & options,
               const ReconstructionPlan & plan,
               CorrectedScan & views,
               Device::Pointer device,
               const PartSizes & parts,
               Timings & timings);
  SlabPipeline(const SlabPipeline &) = delete;
  SlabPipeline & operator=(const SlabPipeline &) = delete;
  ~SlabPipeline();

  /** Makes these slabs from one pass over the scan, and returns once `writer` has the last. It throws BlankViewsFound
   * before any slab is finished, or not at all. */
  void RunPass(const std::vector<Region> & regions, SlabWriter & writer, const ProgressCallback & progress);

private:
  struct Batch
  {
    Region region;
    Buffer pixels;
  };

  struct Slab
  {
    Region region;
    std::size_t nextBatch = 0;
    Buffer voxels = {};
    std::optional<Backprojector> backprojector = {};
  };

  Slab * FindSlabToAdvance(SlabWriter & writer);
  void LoadBatch(const ViewFilter & filter, Region rows);
  void AddBatch(Slab & slab);
  std::set<std::size_t> FindBlankViews(const Region & rows);

  const ReconstructionOptions & m_Options;
  const ReconstructionPlan & m_Plan;
  CorrectedScan & m_Views;
  Device::Pointer m_Device;
  PartSizes m_Parts;
  DeviceClock m_Clock;
  unsigned long m_Observer;
  /** Views that looked blank in some rows, and have been read in all. */
  std::set<std::size_t> m_CheckedViews;

  std::list<Slab> m_Slabs;
  /** The latest of the pass's `m_LoadedBatches`. */
  std::deque<Batch> m_Batches;
  std::size_t m_LoadedBatches = 0;
  /** Backprojections that are queued, with the voxel slices times views of each. */
  std::deque<std::pair<cl::Event, std::size_t>> m_Queued;
};

} // namespace lamino
