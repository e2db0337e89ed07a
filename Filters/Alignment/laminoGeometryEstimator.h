#pragma once

#include "laminoDevice.h"
#include "laminoGeometry.h"

#include <functional>
#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

struct Estimate
{
  double value = 0;
  /** About one standard deviation. Empty where the guess was kept. */
  std::optional<double> uncertainty;
};

/** Where a flat sample's detail lies. */
struct SamplePlane
{
  /** The rotation of MakeVolumeGrid() whose slices are parallel to it. */
  Estimate rotateX;
  Estimate rotateY;
  /** The physical z at which its middle crosses the axis, and the distance between its outer layers. */
  double height;
  double thickness;
};

/** The centre is a column of the stack, and angles are in radians. */
struct Alignment
{
  Estimate center;
  Estimate tilt;
  Estimate roll;
  /** After a search for motion, each view's whole shift from the centre, and the standard deviation of a typical du and
   * dv. That is empty for one that stays as given.
   */
  std::vector<Shift> shifts = {};
  std::array<std::optional<double>, 2> shiftUncertainty = {};
  /** Without that search, the RMS of how far the views jump about, if that is far more than their noise explains. */
  double jitter = 0;
  /** Likewise, a smooth disagreement, from a drift or from a wrong tilt or roll. */
  double drift = 0;
  std::optional<SamplePlane> plane = {};
  /** What the views leave open, in whole sentences. */
  std::vector<std::string> doubts = {};
};

/** The views do not show where the axis is. */
class Undecided : public itk::ExceptionObject
{
public:
  explicit Undecided(const std::string & cause)
    : itk::ExceptionObject(__FILE__, __LINE__, cause)
  {}
};

/** Finds the rotation axis, the views' shifts and the sample's plane from a stack of line integrals alone, as
 * docs/alignment.md describes. */
struct GeometryEstimator
{
  /** Streams `views` once. `guess` gives the angles and the centre row, and where to start. Throws Undecided if the
   * views cannot decide. */
  Alignment Run(ProjectionImage * views, const Geometry & guess) const;

  /** The device memory that Run() takes at most, beside a batch of views. `findsMore` is for the motion or the plane,
   * which take finer views where there is more room. */
  static std::size_t EstimateMemory(const DeviceInfo & device, const itk::Size<3> & stack, bool findsMore = false);

  /** Null is the default device. */
  Device::Pointer device;
  /** Otherwise only the centre is found. */
  bool findsTiltAndRoll = true;
  /** Optional. Asked once the views have been read, and counts from the stack's first. */
  std::function<std::set<std::size_t>()> findBlankViews;
  /** Optional. Gets the fraction done, and may throw to stop. */
  std::function<void(double)> progress;
  /** The scan is said to be a half acquisition, so the detector's edges are tried first. */
  bool expectsOffsetAxis = false;
  /** Off, the guess's centre is kept unless the tilt and the roll are found. */
  bool findsCenter = true;
  /** The guess's shifts are only where to start. */
  bool findsMotion = false;
  bool findsPlane = false;
};

} // namespace lamino
#pragma GCC visibility pop
