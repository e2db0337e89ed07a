#pragma once

#include "laminoReconstructionPlan.h"

namespace lamino
{

/** How one device makes its slices. Each pass over the scan gives a few slabs. */
struct PartSizes
{
  std::size_t viewsPerBatch;
  /** Filtered batches that may wait on the device for the pass's later slabs. */
  std::size_t heldBatches;
  std::size_t slicesPerSlab;
  std::size_t slicesPerPass;
  /** Those on the device at once. */
  std::size_t residentSlabs;
};

/** One device's part of the budgets. */
struct MemoryShare
{
  Device::Allowance device;
  /** For the search for the axis and the survey. It is more only on a device whose memory is the host's. */
  std::size_t searchMemory;
  /** Downloaded slices that may wait to be written. */
  std::size_t hostSlices;
};

/** The memory that a reconstruction takes, from above, and the parts that fit into a budget. */
class MemoryModel
{
public:
  explicit MemoryModel(const ReconstructionPlan & plan);

  /** The host's budget, as given or by default. */
  std::size_t GetHostBudget() const { return m_HostBudget; }

  /** For one of a process's `deviceCount` devices, which has room for `room` bytes. Throws with the least budget that
   * would do. */
  MemoryShare Share(const DeviceInfo & device, std::size_t deviceCount, std::optional<std::size_t> room) const;

  /** The fastest way to make `slices` adjacent slices in all of a device's memory, if there is one. */
  std::optional<PartSizes> ChooseParts(const DeviceInfo & device, std::size_t slices) const;

  /** How many whole views fit at once. */
  std::size_t ChooseViewsToSurvey(const DeviceInfo & device) const;

private:
  void MeasureRows(const ReconstructionPlan & plan);
  std::size_t CountRows(std::size_t slices) const;
  std::size_t GetFilteredBytes(std::size_t rows) const { return m_FilteredWidth * rows * sizeof(float); }

  /** The device's room for slabs and further batches, beside one batch of `rows` rows. */
  std::optional<std::size_t> FindRoom(const DeviceInfo & device, std::size_t rows, std::size_t views) const;
  std::optional<PartSizes> FitParts(const DeviceInfo & device, std::size_t slices, std::size_t views) const;
  std::size_t FindLeastForParts(const DeviceInfo & device) const;
  std::size_t FindLeastForSearch(const DeviceInfo & device) const;
  [[noreturn]] void Refuse(const char * side, std::size_t given, std::size_t least) const;

  const CorrectedScan & m_Views;
  MemoryBudget m_Budget;
  std::size_t m_HostBudget;
  itk::Size<3> m_Stack;
  std::size_t m_SliceBytes;
  std::size_t m_PreviewBytes;
  bool m_IsCone;
  bool m_Supersamples;
  bool m_Resamples;
  bool m_IsWhole;
  bool m_TakesPasses;
  bool m_Searches;
  bool m_SearchesMore;
  bool m_Surveys;
  /** An offset axis widens the rows. */
  std::size_t m_FilteredWidth = 0;
  /** The ramp's transform of two planes. */
  std::size_t m_PairBytes;
  /** The rows that the volume needs, those that one slice needs at most, and how many each further slice adds. */
  std::size_t m_AllRows = 0;
  double m_RowsOfSlice = 0;
  double m_RowsPerSlice = 0;
};

} // namespace lamino
