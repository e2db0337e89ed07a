#include "laminoForwardProjectionImageFilter.h"

#include "laminoRayProjector.h"
#include "laminoSupersampling.h"

namespace lamino
{

ForwardProjectionImageFilter::ForwardProjectionImageFilter()
{
  AddRequiredInputName("Geometry");
}

void ForwardProjectionImageFilter::GenerateOutputInformation()
{
  const itk::ImageRegion<3> stack(
    itk::Size<3>{ { m_DetectorSize[0], m_DetectorSize[1], GetGeometry()->CountViews() } });
  const double height = m_PixelHeight.value_or(m_PixelSize);
  if (stack.GetNumberOfPixels() == 0 || !(m_PixelSize > 0 && height > 0 && std::isfinite(m_PixelSize + height)))
    Fail("Forward projection needs at least one column, row and view, and a positive pixel size.");
  VerifyRaysPerAxis(std::max<std::size_t>(m_RaysPerDetector, 1));
  GetOutput()->SetLargestPossibleRegion(stack);
  GetOutput()->SetSpacing(std::array{ m_PixelSize, height, 1.0 }.data());
}

void ForwardProjectionImageFilter::GenerateInputRequestedRegion()
{
  const_cast<VolumeImage *>(GetInput())->SetRequestedRegionToLargestPossibleRegion();
}

void ForwardProjectionImageFilter::GenerateData()
{
  const auto & stack = GetOutput()->GetRequestedRegion();
  const auto & volume = GetInput()->GetLargestPossibleRegion();
  const auto all = GetGeometry()->MakeTrajectory(*GetOutput()).MapVoxels(*GetInput());
  // From all views, so that each streamed part takes the same.
  const std::size_t rays =
    m_RaysPerDetector > 0 ? m_RaysPerDetector : ChooseRaysPerDetector(all, volume, GetInput()->GetSpacing());
  const RayProjector projector(GetDevice(),
                               { all.begin() + stack.GetIndex(2), all.begin() + stack.GetUpperIndex()[2] + 1 }, volume,
                               GetInput()->GetSpacing(), stack, rays);
  Buffer views = AllocateOutputPixels();
  projector.Project(GetInputPixels(GetInput()), views, [&](double fraction) { ReportQueuedProgress(views, fraction); });
  SetOutputPixels(std::move(views));
}

} // namespace lamino
