#include "laminoFilteredBackprojectionImageFilter.h"

#include "laminoFilteredBackprojector.h"

namespace lamino
{

void FilteredBackprojectionImageFilter::VerifyInputInformation() const
{
  ReconstructionImageFilter::VerifyInputInformation();
  // An offset axis only ever allows more.
  if (const Trajectory trajectory = MakeTrajectory(); !IsAxisOffset(trajectory))
    ViewWeights(trajectory, GetSkippedViews(), {}).Verify();
}

void FilteredBackprojectionImageFilter::GenerateData()
{
  const Trajectory real = MakeTrajectory();
  const ViewWeights weights = WeighViews(real);
  const ViewFilter filter(GetDevice(), GetInput(), real, m_Window, weights, GetSkippedViews());
  const Trajectory & trajectory = weights.GetFiltered(real);
  const auto & region = GetOutput()->GetRequestedRegion();
  const auto matrices = trajectory.MapVoxels(*GetOutput());
  const auto rows = CropToNeededRows(trajectory.stack, matrices, region, m_RaysPerVoxelDimension);
  SetOutputPixels(std::move(
    BackprojectOnDevice(*this, { filter }, rows, { { region, matrices, trajectory.GetTilt() } },
                        [&](const Buffer & result, double fraction) { ReportQueuedProgress(result, fraction); })[0]));
}

} // namespace lamino
