#pragma once

#include "laminoOverlapWeightImageFilter.h"
#include "laminoPartnerWeights.h"
#include "laminoRectification.h"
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

  /** That of the filtered views, for the one that it was made with. */
  const Trajectory & GetFiltered(const Trajectory & real) const
  {
    return rectification ? rectification->trajectory : real; // NOLINT(bugprone-return-const-ref-from-parameter)
  }

  /** For a detector that does not face the beam, or is stated by vectors. All else then refers to the virtual one. */
  std::optional<Rectification> rectification;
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
  void Weigh(const Trajectory & trajectory, const std::set<std::size_t> & skipped, const SampleExtent & sample);
  void Bridge(const AngularCoverage & coverage, const char * ofWhat);
  void WarnOfUnseenRim(const Trajectory & trajectory, const SampleExtent & sample);
  void WeighShortScan(const Trajectory & trajectory,
                      const std::set<std::size_t> & skipped,
                      const AngularCoverage & turn);
};

} // namespace lamino
