#pragma once

#include "laminoOverlapWeightImageFilter.h"
#include "laminoPartnerWeights.h"
#include "laminoSampleExtent.h"

namespace lamino
{

/** Whether the axis is so far off the detector's middle that it matters where the sample ends. */
bool IsAxisOffset(const Trajectory & trajectory);

/** How the views of a circular scan share out what they measure twice, as docs/geometry.md describes. */
struct ViewWeights
{
  ViewWeights(const Trajectory & trajectory, const std::set<std::size_t> & skipped, const SampleExtent & sample);

  /** Whether views that one filters serve the other too, in a parallel beam of the same roll. */
  bool FilterAlike(const ViewWeights & other) const;

  /** Throws for a scan that filtered backprojection has no formula for. */
  void Verify() const;

  /** A factor for each view. Those of a full turn add up to 1. */
  std::vector<double> shares;
  /** For an offset axis. */
  std::optional<Overlap> overlap;
  /** For a tilted parallel beam with a missing wedge. */
  std::optional<PartnerWeights> partners;
  /** A cone that takes Parker's weights. */
  bool isShortScan = false;
  /** What the views lack, or have more than once, in whole sentences. */
  std::vector<std::string> warnings;

private:
  void Bridge(const AngularCoverage & coverage, const char * ofWhat);
  void WarnOfUnseenRim(const Trajectory & trajectory, const SampleExtent & sample);
  void WeighShortScan(const Trajectory & trajectory,
                      const std::set<std::size_t> & skipped,
                      const AngularCoverage & turn);

  const char * m_Refusal = nullptr;
};

} // namespace lamino
