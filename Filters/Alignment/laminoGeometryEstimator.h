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

/** The centre is a column of the stack, and angles are in radians. */
struct Alignment
{
  Estimate center;
  Estimate tilt;
  Estimate roll;
};

/** The views do not show where the axis is. */
class Undecided : public itk::ExceptionObject
{
public:
  explicit Undecided(const std::string & cause)
    : itk::ExceptionObject(__FILE__, __LINE__, cause)
  {}
};

/** Finds the rotation axis from a stack of line integrals alone, as docs/alignment.md describes. */
struct GeometryEstimator
{
  /** Streams `views` once. `guess` gives the angles and the centre row, and where to start. Throws Undecided if the
   * views cannot decide. */
  Alignment Run(ProjectionImage * views, const Geometry & guess) const;

  /** The device memory that Run() takes at most, beside a batch of views. */
  static std::size_t EstimateMemory(const DeviceInfo & device, const itk::Size<3> & stack);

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
};

} // namespace lamino
#pragma GCC visibility pop
