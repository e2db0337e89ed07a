#pragma once

#include "laminoDeviceWorker.h"

namespace lamino
{

/** The work behind Reconstruction, which describes its calls. */
class ReconstructionJob
{
public:
  using Options = ReconstructionOptions;
  using Devices = Reconstruction::Devices;
  using Report = Reconstruction::Report;

  explicit ReconstructionJob(Options options);

  /** After FindAxis(), only blank views can change it. */
  const ReconstructionPlan & GetPlan() const { return *m_Plan; }

  std::optional<Alignment> FindAxis(const Devices & devices, const ProgressCallback & progress = {});

  Report Run(const Devices & devices, const ProgressCallback & progress = {});

  std::size_t CountKeptSlices() const { return m_Writer ? m_Writer->CountKeptSlices() : 0; }

private:
  bool IsShared() const { return m_Algorithm->parts == Reconstructor::Parts::Slabs; }
  void VerifyOutputs() const;
  void Prepare();
  std::unique_ptr<CorrectedScan> OpenSurvey() const;
  Alignment SearchForAxis(const ProgressCallback & progress);
  /** Gives the blank views that have turned up, in which case it has stopped early. */
  std::set<std::size_t> MakeSlices(Report & report, const ProgressCallback & progress);
  void StartReading();
  void Employ(const Devices & devices);
  std::vector<std::size_t> BeginOutput(const std::function<void()> & waiting);
  std::vector<std::vector<std::size_t>> Share(const std::vector<std::size_t> & slices,
                                              Report & report,
                                              const std::function<void()> & waiting);

  Stopwatch m_Watch;
  Timings m_Timings;
  Options m_Options;
  /** Only its copies run. */
  CorrectedScan m_Views;
  Reconstructor::Pointer m_Algorithm = Reconstructor::Choose(m_Options);
  /** The scan's files as they were at first. */
  std::map<std::string, std::string> m_Stamps;
  Findings m_Findings;
  std::optional<ReconstructionPlan> m_Plan;
  std::optional<MemoryModel> m_Memory;
  std::optional<VolumeWriter> m_Writer;
  std::unique_ptr<CorrectedScan> m_FirstViews;
  std::unique_ptr<CorrectedScan> m_SurveyedViews;
  std::vector<DeviceWorker> m_Workers;
};

} // namespace lamino
