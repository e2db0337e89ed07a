#include "laminoReconstructionImageFilter.h"

#include "laminoDefaultVolume.h"
#include "laminoVolumeGrid.h"

namespace lamino
{

ReconstructionImageFilter::ReconstructionImageFilter()
{
  AddRequiredInputName("Geometry");
}

void ReconstructionImageFilter::VerifyInputInformation() const
{
  GetGeometry()->Verify(GetInput()->GetLargestPossibleRegion().GetSize(2));
  if (!m_SkippedViews.empty() && *m_SkippedViews.rbegin() >= GetGeometry()->CountViews())
    Fail("A skipped view is past the end of the stack.");
  if (GetInput()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
    Fail("The stack of projections is empty.");
  if (GetVolumeGrid() != nullptr && GetVolumeGrid()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
    Fail("The volume grid has a size of zero.");
}

const SampleExtent & ReconstructionImageFilter::GetSampleExtent()
{
  if (m_SampleExtent)
    return *m_SampleExtent;
  if (const auto time = GetSettingsTime(*this); time != m_SurveyTime)
  {
    const Trajectory trajectory = MakeTrajectory();
    m_SurveyedSample =
      SampleExtent::Survey(GetDevice(), const_cast<ProjectionImage *>(GetInput()), trajectory,
                           SampleExtent::ChooseViewStep(trajectory), 1, [this] { return m_SkippedViews; });
    m_SurveyTime = time;
  }
  return m_SurveyedSample;
}

ViewWeights ReconstructionImageFilter::WeighViews(const Trajectory & trajectory)
{
  return { trajectory, m_SkippedViews, IsAxisOffset(trajectory) ? GetSampleExtent() : SampleExtent() };
}

void ReconstructionImageFilter::GenerateOutputInformation()
{
  if (GetVolumeGrid() != nullptr)
    return GetOutput()->CopyInformation(GetVolumeGrid());

  const Trajectory trajectory = MakeTrajectory();
  const double pixelSize = GetInput()->GetSpacing()[0] / trajectory.GetMagnification();
  const std::array voxelSize{ pixelSize, pixelSize, pixelSize };
  DefaultVolume volume(trajectory, WeighViews(trajectory), voxelSize);
  if (DefaultVolume::MayMissSample(trajectory))
    volume.Hold(GetSampleExtent());
  GetOutput()->CopyInformation(MakeVolumeGrid(volume.size, voxelSize, { 0, 0, volume.height }));
}

} // namespace lamino
