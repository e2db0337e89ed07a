#pragma once

#include "laminoCorrectedScan.h"
#include "laminoGeometryEstimator.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Where a scan's axis lies. Angles are in radians, and positions in pixels of the detector as stored. */
struct AxisOptions
{
  /** Throws unless there is either a tilt or vectors, for which it is 0. */
  double GetTilt(const BeamOptions & beam) const;

  /** Required. */
  std::optional<double> tilt;
  double roll = 0;
  /** Found from the views if it is not given. */
  std::optional<double> center;
  /** The default is the middle. */
  std::optional<double> centerRow;
  /** The tilt, the roll and any centre are only guesses, and all three are found. */
  bool align = false;
  /** What was found from this scan's views, for the record. It is a list with commas of "center", or "axis" for the
   * tilt and the roll too, "motion", "level", and the "offset" that follows from that. */
  std::string found = {};
  /** Each view's shift is found. Any given ones are where that starts. */
  bool motion = false;
  /** The sample's plane is found. */
  bool level = false;
};

/** Finds what `axis` leaves open, as `lamino align` does. Lengths are in stored pixels. The centre is rounded to 0.01
 * pixels, and shifts and degrees to 0.001. Where a quick look shows too little, the whole scan is read. Throws if that
 * cannot decide. */
Alignment AlignScan(CorrectedScan & views,
                    const AxisOptions & axis,
                    const Device::Pointer & device,
                    const ProgressCallback & progress = {},
                    bool findsCenter = true);

/** What a user must know of a search that left something open, in whole sentences. */
std::vector<std::string> ListDoubts(const Alignment & found, const AxisOptions & axis);

} // namespace lamino
#pragma GCC visibility pop
