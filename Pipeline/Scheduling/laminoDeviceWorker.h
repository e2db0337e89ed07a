#pragma once

#include "laminoMemoryModel.h"
#include "laminoSlabWriter.h"

namespace lamino
{

/** One device's work on a reconstruction, within its share of the memory. When the device turns out to have less, the
 * work goes on in smaller parts. */
class DeviceWorker
{
public:
  /** The first three outlive it, and follow the axis once that is found. */
  struct Job
  {
    const std::optional<ReconstructionPlan> & plan;
    const std::optional<MemoryModel> & memory;
    Timings & timings;
    std::size_t deviceCount;
  };

  /** `views` is a copy of the job's, which may be reading already. Throws if the budgets are too small. */
  DeviceWorker(const Job & job, Device::Pointer device, std::unique_ptr<CorrectedScan> views);

  const Device::Pointer & GetWholeDevice() const { return m_Whole; }

  Alignment FindAxis(const ProgressCallback & progress);
  /** `views` has just the views to look at, and may be reading already. */
  SampleExtent Survey(std::unique_ptr<CorrectedScan> views);
  /** After the plan has changed. Throws if the budgets are now too small. */
  void FollowPlan();
  double MeasureSpeed();

  /** `slices` ascend. */
  WorkReport Make(std::vector<std::size_t> slices, VolumeWriter & output, const ProgressCallback & progress);

private:
  void TakeShare(std::optional<std::size_t> room);
  void ConnectViews();
  void Retry(const std::function<void()> & work);
  void Backproject(const std::vector<std::size_t> & slices,
                   const PartSizes & parts,
                   SlabWriter & writer,
                   const ProgressCallback & progress);
  void RunFilter(std::size_t slicesPerPass, SlabWriter & writer, const ProgressCallback & progress);

  Job m_Job;
  Device::Pointer m_Whole;
  MemoryShare m_Share{};
  Device::Pointer m_Device;
  std::unique_ptr<CorrectedScan> m_Views;
  WorkReport m_Report;
};

} // namespace lamino
