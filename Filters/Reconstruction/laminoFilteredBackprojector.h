#pragma once

#include "laminoBackprojector.h"
#include "laminoFilteredBackprojectionImageFilter.h"
#include "laminoViewFilter.h"

#include <deque>
#include <list>

namespace lamino
{

/** The loop of filtered backprojection, for the ITK filter, for sweeps and from file to file. It requests the filtered
 * views batch by batch, and adds each batch to some slabs of voxels.
 *
 * A batch stays on the device until every slab has had it. Earlier slabs go first, so they finish and leave the device
 * one after the other, as far as the limits allow. A subclass takes the finished ones. */
class FilteredBackprojector
{
public:
  using Region = itk::ImageRegion<3>;

  struct Slab
  {
    Region region;
    /** From its voxels to each view. */
    std::vector<ViewMatrix> matrices;
    double tilt;
    /** The index of the filter whose views it takes. */
    std::size_t filter = 0;
  };

  struct Limits
  {
    std::size_t viewsPerBatch;
    /** Filtered batches that may wait on the device for later slabs. */
    std::size_t heldBatches = 1;
    /** Slabs on the device at once. */
    std::size_t residentSlabs = ~0U;
  };

  FilteredBackprojector(Device::Pointer device, std::size_t raysPerVoxel, const Limits & limits);
  virtual ~FilteredBackprojector() = default;

  /** One pass over the views. `rows` are those of the stack that the slabs need, and all filters read them at once. */
  void Run(const std::vector<ViewFilter> & filters,
           const Region & rows,
           std::vector<Slab> slabs,
           const std::function<void(double)> & progress);

protected:
  /** The work on `voxels` may still be queued. */
  virtual void Finish(const Slab & slab, Buffer voxels) = 0;

  /** How many finished slabs still take the device's memory, and a short wait for one to leave. */
  virtual std::size_t CountLeavingSlabs() { return 0; }
  virtual void AwaitRoom() {}

  /** Whether the next batch would have to be waited for. */
  virtual bool IsReading() const { return false; }

  /** No slab is finished before the call for the last batch. */
  virtual void AfterBatch(bool /*isLast*/) {}
  virtual void BeforeBackprojection() {}
  /** `fraction` of the pass is now queued. */
  virtual void AfterBackprojection(const Buffer & voxels, double fraction) = 0;

private:
  struct Batch
  {
    /** Its views count from the stack's first. */
    Region region;
    Buffer pixels;
    std::size_t waitingSlabs;
  };

  struct Work
  {
    Slab slab;
    /** Batches count through the filters first, and then through the views. */
    std::size_t nextBatch;
    Buffer voxels = {};
    std::optional<Backprojector> backprojector = {};
  };

  std::list<Work>::iterator FindWork();
  void LoadBatch(const std::vector<ViewFilter> & filters, Region rows);
  void AddBatch(Work & work);

  Device::Pointer m_Device;
  std::size_t m_RaysPerVoxel;
  Limits m_Limits;
  std::list<Work> m_Work;
  /** The latest of the pass's `m_LoadedBatches`. */
  std::deque<Batch> m_Batches;
  std::size_t m_LoadedBatches = 0;
  /** Backprojections that are queued, with the slices times views of each. */
  std::deque<std::pair<cl::Event, std::size_t>> m_Queued;
};

/** Runs that loop with an ITK filter's settings, and gives the voxels of each slab. `queued` follows each
 * backprojection. */
std::vector<Buffer> BackprojectOnDevice(const FilteredBackprojectionImageFilter & owner,
                                        const std::vector<ViewFilter> & filters,
                                        const itk::ImageRegion<3> & rows,
                                        std::vector<FilteredBackprojector::Slab> slabs,
                                        const std::function<void(const Buffer &, double)> & queued);

} // namespace lamino
