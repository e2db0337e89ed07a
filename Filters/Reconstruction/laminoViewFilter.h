#pragma once

#include "laminoConeWeightImageFilter.h"
#include "laminoRampImageFilter.h"

namespace lamino
{

/** What filtered backprojection does to the views first: the weights of a cone, the views' shares, and the ramp. */
class ViewFilter
{
public:
  /** Throws for a geometry that has no such formula. */
  ViewFilter(const Device::Pointer & device,
             const ProjectionImage * views,
             const Geometry & geometry,
             RampWindow window,
             const std::set<std::size_t> & skipped);

  /** Its output still lacks the factor pi * cos(tilt). */
  RampImageFilter & GetLast() const { return *m_Ramp; }

  static void Verify(const Geometry & geometry, const std::set<std::size_t> & skipped);

private:
  ConeWeightImageFilter::Pointer m_Weights;
  RampImageFilter::Pointer m_Ramp = RampImageFilter::New();
};

} // namespace lamino
