#pragma once

#include "laminoFFT.h"
#include "laminoGeometry.h"
#include "laminoViewShares.h"

namespace lamino
{

/** Fills the missing wedges of a tilted parallel beam. The frequency (ka, kb) of the view at phi is measured once more,
 * by the view at phi + pi + 2 atan2(kb sin(tilt), ka). Each of the two gets its part of a smooth window that is 0 in
 * the wedges, so that their weights add up to 2. */
struct PartnerWeights
{
  /** `turn` is how `viewAngles` cover the whole turn. */
  PartnerWeights(std::vector<double> viewAngles, const AngularCoverage & turn, double axisTilt);

  /** The share of a full turn's frequencies that neither of their views measures. */
  double GetMissingShare() const;

  /** FourierPlanes::reweigh for the requested region of `views`. */
  std::function<void(const Buffer &, const FFTShape &, std::size_t)> Prepare(const Device::Pointer & device,
                                                                             const ProjectionImage & views,
                                                                             double roll) const;

  std::vector<double> angles;
  double tilt;
  /** In even steps over the turn. */
  std::vector<float> window;
};

} // namespace lamino
