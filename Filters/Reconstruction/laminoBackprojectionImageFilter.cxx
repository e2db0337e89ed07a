#include "laminoBackprojectionImageFilter.h"

#include "laminoBackprojector.h"

#include <fmt/core.h>

namespace lamino
{

BackprojectionImageFilter::BackprojectionImageFilter()
{
  AddRequiredInputName("Projections");
  AddRequiredInputName("Geometry");
}

void BackprojectionImageFilter::SetViewRange(std::size_t first, std::size_t count)
{
  m_FirstView = first;
  m_ViewCount = count;
  Modified();
}

void BackprojectionImageFilter::VerifyInputInformation() const
{
  const std::size_t views = GetProjections()->GetLargestPossibleRegion().GetSize(2);
  GetGeometry()->Verify(views);
  if (m_FirstView >= views || m_ViewCount > views - m_FirstView)
    Fail(fmt::format("The range of {} views from view {} on reaches past the stack's {}.", m_ViewCount, m_FirstView,
                     views));
}

std::vector<ViewMatrix> BackprojectionImageFilter::ComputeViewMatrices() const
{
  return GetGeometry()->MakeTrajectory(*GetProjections()).MapVoxels(*GetOutput());
}

void BackprojectionImageFilter::GenerateInputRequestedRegion()
{
  const auto & volume = GetOutput()->GetRequestedRegion();
  const_cast<VolumeImage *>(GetInput())->SetRequestedRegion(volume);

  auto views = CropToNeededRows(GetProjections()->GetLargestPossibleRegion(), ComputeViewMatrices(), volume,
                                m_RaysPerVoxelDimension);
  views.SetIndex(2, views.GetIndex(2) + static_cast<itk::IndexValueType>(m_FirstView));
  views.SetSize(2, m_ViewCount != 0 ? m_ViewCount : views.GetSize(2) - m_FirstView);
  const_cast<ProjectionImage *>(GetProjections())->SetRequestedRegion(views);
}

void BackprojectionImageFilter::GenerateData()
{
  Backprojector backprojector(GetDevice(), ComputeViewMatrices(), GetOutput()->GetRequestedRegion(),
                              { GetProjections()->GetRequestedRegion(), m_RaysPerVoxelDimension, m_WeighsByDepth });
  const Buffer views = GetInputPixels(GetProjections());
  auto viewRegion = GetProjections()->GetRequestedRegion();
  viewRegion.SetIndex(2, viewRegion.GetIndex(2) - GetProjections()->GetLargestPossibleRegion().GetIndex(2));
  Buffer volume = TakeInputPixels();
  backprojector.Add(views, viewRegion, volume, [&](double fraction) { ReportQueuedProgress(volume, fraction); });
  SetOutputPixels(std::move(volume));
}

} // namespace lamino
