#include "laminoViewFilter.h"

namespace lamino
{

ViewFilter::ViewFilter(const Device::Pointer & device,
                       const ProjectionImage * views,
                       const Trajectory & trajectory,
                       RampWindow window,
                       const ViewWeights & weights,
                       const std::set<std::size_t> & skipped)
{
  weights.Verify();
  const auto geometry = Geometry::New();
  const Trajectory & filtered = weights.GetFiltered(trajectory);
  geometry->SetOrbit(*filtered.orbit);
  geometry->SetCenter(filtered.center[0]);
  geometry->SetCenterRow(filtered.center[1]);

  if (weights.rectification)
  {
    m_Rectify = RectifyImageFilter::New();
    m_Rectify->SetDevice(device);
    m_Rectify->SetInput(views);
    m_Rectify->SetRectification(*weights.rectification);
    views = m_Rectify->GetOutput();
  }
  if (weights.overlap)
  {
    m_Overlap = OverlapWeightImageFilter::New();
    m_Overlap->SetDevice(device);
    m_Overlap->SetInput(views);
    m_Overlap->SetGeometry(geometry);
    views = m_Overlap->GetOutput();
  }
  if (geometry->GetConeBeam())
  {
    m_Cone = ConeWeightImageFilter::New();
    m_Cone->SetDevice(device);
    m_Cone->SetInput(views);
    m_Cone->SetGeometry(geometry);
    m_Cone->SetSkippedViews(skipped);
    m_Cone->SetWeighsShortScans(weights.isShortScan);
    m_Cone->SetInPlace(m_Rectify != nullptr || m_Overlap != nullptr);
    views = m_Cone->GetOutput();
  }
  m_Ramp->SetDevice(device);
  m_Ramp->SetInput(views);
  m_Ramp->SetInPlace(m_Rectify != nullptr || m_Overlap != nullptr || m_Cone != nullptr);
  m_Ramp->SetInputIsWidened(m_Overlap != nullptr || filtered.stack.GetSize(0) > trajectory.stack.GetSize(0));
  m_Ramp->SetWindow(window);
  m_Ramp->SetRoll(geometry->GetRoll());
  m_Ramp->SetViewWeights(weights.shares);
  if (weights.partners)
    m_Ramp->SetPartnerWeights(*weights.partners);
}

} // namespace lamino
