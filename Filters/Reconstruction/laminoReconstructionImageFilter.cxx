#include "laminoReconstructionImageFilter.h"

#include "laminoDefaultVolume.h"
#include "laminoSettingsTime.h"
#include "laminoVolumeGrid.h"

namespace lamino
{

ReconstructionImageFilter::ReconstructionImageFilter()
{
  AddRequiredInputName("Geometry");
}

void ReconstructionImageFilter::SetSkippedViews(std::set<std::size_t> views)
{
  m_SkippedViews = std::move(views);
  Modified();
}

void ReconstructionImageFilter::VerifyInputInformation() const
{
  GetGeometry()->Verify(GetInput()->GetLargestPossibleRegion().GetSize(2));
  if (!m_SkippedViews.empty() && *m_SkippedViews.rbegin() >= GetGeometry()->GetAngles().size())
    Fail("A skipped view is past the end of the stack.");
  if (GetInput()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
    Fail("The stack of projections is empty.");
  if (GetVolumeGrid() != nullptr && GetVolumeGrid()->GetLargestPossibleRegion().GetNumberOfPixels() == 0)
    Fail("The volume grid has a size of zero.");
}

void ReconstructionImageFilter::SetSampleExtent(const std::optional<SampleExtent> & sample)
{
  m_GivenSample = sample;
  Modified();
}

const SampleExtent & ReconstructionImageFilter::GetSampleExtent()
{
  if (m_GivenSample)
    return *m_GivenSample;
  if (const auto time = GetSettingsTime(*this); time != m_SurveyTime)
  {
    m_SurveyedSample = SampleExtent::Survey(GetDevice(), const_cast<ProjectionImage *>(GetInput()), *GetGeometry(),
                                            SampleExtent::ChooseViewStep(GetGeometry()->GetAngles()), 1,
                                            [this] { return m_SkippedViews; });
    m_SurveyTime = time;
  }
  return m_SurveyedSample;
}

ViewWeights ReconstructionImageFilter::WeighViews(const Geometry & geometry)
{
  return { geometry, *GetInput(), m_SkippedViews,
           IsAxisOffset(geometry, *GetInput()) ? GetSampleExtent() : SampleExtent() };
}

void ReconstructionImageFilter::GenerateOutputInformation()
{
  if (GetVolumeGrid() != nullptr)
    return GetOutput()->CopyInformation(GetVolumeGrid());

  const Geometry & geometry = *GetGeometry();
  const double pixelSize = GetInput()->GetSpacing()[0] / geometry.GetMagnification();
  const std::array voxelSize{ pixelSize, pixelSize, pixelSize };
  DefaultVolume volume(geometry, *GetInput(), WeighViews(geometry), voxelSize);
  if (DefaultVolume::MayMissSample(geometry, *GetInput()))
    volume.Hold(GetSampleExtent());
  GetOutput()->CopyInformation(MakeVolumeGrid(volume.size, voxelSize, { 0, 0, volume.height }));
}

} // namespace lamino
