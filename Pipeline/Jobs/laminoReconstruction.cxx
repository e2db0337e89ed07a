#include "laminoReconstructionJob.h"

namespace lamino
{

Reconstruction::Reconstruction(Options options)
  : m_Job(std::make_shared<ReconstructionJob>(std::move(options)))
{}

std::optional<Alignment> Reconstruction::FindAxis(const Devices & devices, const ProgressCallback & progress)
{
  return m_Job->FindAxis(devices, progress);
}

Reconstruction::Report Reconstruction::Run(const Devices & devices, const ProgressCallback & progress)
{
  return m_Job->Run(devices, progress);
}

std::size_t Reconstruction::CountKeptSlices() const
{
  return m_Job->CountKeptSlices();
}

} // namespace lamino
