#pragma once

#include "laminoConeWeightImageFilter.h"
#include "laminoRampImageFilter.h"
#include "laminoRectifyImageFilter.h"
#include "laminoViewWeights.h"

namespace lamino
{

/** What filtered backprojection does to the views first: any resampling onto a detector that faces the beam, the
 * weights of an offset axis, of a cone and of the angles, and the ramp. */
class ViewFilter
{
public:
  /** Throws for a geometry that has no such formula. */
  ViewFilter(const Device::Pointer & device,
             const ProjectionImage * views,
             const Trajectory & trajectory,
             RampWindow window,
             const ViewWeights & weights,
             const std::set<std::size_t> & skipped);

  /** Its output may have more columns than the views, and still lacks the factor pi * cos(tilt). */
  RampImageFilter & GetLast() const { return *m_Ramp; }

private:
  RectifyImageFilter::Pointer m_Rectify;
  OverlapWeightImageFilter::Pointer m_Overlap;
  ConeWeightImageFilter::Pointer m_Cone;
  RampImageFilter::Pointer m_Ramp = RampImageFilter::New();
};

} // namespace lamino
