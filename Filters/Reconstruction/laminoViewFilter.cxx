#include "laminoViewFilter.h"

#include "laminoArithmetic.h"
#include "laminoViewShares.h"

namespace lamino
{

void ViewFilter::Verify(const Geometry & geometry, const std::set<std::size_t> & skipped)
{
  if (geometry.GetVectors())
    Fail("Filtered backprojection needs a circular scan. Vectors need an iterative algorithm.");
  if (!geometry.GetConeBeam() || IsFullTurn(geometry.GetAngles(), skipped))
    return;
  if (geometry.GetTilt() != 0 || Arc(geometry.GetAngles(), skipped).span < Pi)
    Fail("Filtered backprojection of a cone or fan beam needs a full turn, or at tilt 0 a half turn plus the fan's "
         "angle. Other scans need an iterative algorithm.");
}

ViewFilter::ViewFilter(const Device::Pointer & device,
                       const ProjectionImage * views,
                       const Geometry & geometry,
                       RampWindow window,
                       const std::set<std::size_t> & skipped)
{
  Verify(geometry, skipped);
  std::vector<double> shares = ComputeViewShares(geometry.GetAngles(), skipped);
  if (geometry.GetConeBeam())
  {
    m_Weights = ConeWeightImageFilter::New();
    m_Weights->SetDevice(device);
    m_Weights->SetInput(views);
    m_Weights->SetGeometry(&geometry);
    m_Weights->SetSkippedViews(skipped);
    views = m_Weights->GetOutput();
    m_Ramp->InPlaceOn();
    // Parker's weights have shared out the rays that a short scan measures twice.
    if (!IsFullTurn(geometry.GetAngles(), skipped))
    {
      shares = Arc(geometry.GetAngles(), skipped).widths;
      std::transform(shares.begin(), shares.end(), shares.begin(), [](double width) { return width / Pi; });
    }
  }
  m_Ramp->SetDevice(device);
  m_Ramp->SetInput(views);
  m_Ramp->SetWindow(window);
  m_Ramp->SetRoll(geometry.GetRoll());
  m_Ramp->SetViewWeights(shares);
}

} // namespace lamino
