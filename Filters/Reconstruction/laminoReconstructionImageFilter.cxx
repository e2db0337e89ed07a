#include "laminoReconstructionImageFilter.h"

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

void ReconstructionImageFilter::GenerateOutputInformation()
{
  const double pixelSize = GetInput()->GetSpacing()[0] / GetGeometry()->GetMagnification();
  const std::array voxelSize{ pixelSize, pixelSize, pixelSize };
  if (GetVolumeGrid() != nullptr)
    GetOutput()->CopyInformation(GetVolumeGrid());
  else
    GetOutput()->CopyInformation(
      MakeVolumeGrid(GetDefaultVolumeSize(*GetGeometry(), *GetInput(), voxelSize), voxelSize));
}

} // namespace lamino
