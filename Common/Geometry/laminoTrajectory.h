#pragma once

#include "laminoViewMatrix.h"

#include <itkImage.h>
#include <optional>

#pragma GCC visibility push(default)
namespace lamino
{

/** A point source, by its distances along the central ray in the volume's unit. */
struct ConeBeam
{
  double sourceToAxis;
  double sourceToDetector;
};

/** How many columns and rows further the sample's picture lies in one view. */
using Shift = std::array<double, 2>;

/** A scan about a tilted axis, in the terms of docs/geometry.md. Geometry describes each value. Angles are in radians.
 */
struct Orbit
{
  /** At the axis. */
  double GetMagnification() const { return cone ? cone->sourceToDetector / cone->sourceToAxis : 1; }

  /** Whether the central ray is the detector's normal. */
  bool FacesBeam() const { return detectorPitch == 0 && detectorYaw == 0; }
  /** From a physical point to columns and rows from the centre, in the view at `angle`. */
  ViewMatrix MapPoints(double angle, const std::array<double, 2> & pixelSize) const;

  double tilt = 0;
  double roll = 0;
  double centerSlope = 0;
  std::optional<ConeBeam> cone;
  std::vector<double> angles;
  /** One for each view, or none. */
  std::vector<Shift> shifts = {};
  double detectorPitch = 0;
  double detectorYaw = 0;
};

/** Any trajectory, as ASTRA states it, in the volume's physical coordinates. */
struct ViewVectors
{
  /** The rays' direction or the source's position, the detector's middle, and the steps to the next column and row. */
  using View = std::array<double, 12>;

  /** From ASTRA's six numbers for a 2D view, whose y falls with the row index while ours rises. */
  static View FromPlane(const std::array<double, 6> & view)
  {
    return { view[0], -view[1], 0, view[2], -view[3], 0, view[4], -view[5], 0, 0, 0, 1 };
  }

  std::vector<View> views;
  /** Whether the first vector is a source. */
  bool isCone = false;
};

/** Where each view of a stack was taken from. Every algorithm works on this, and Geometry makes one from any way to
 * state a scan. */
struct Trajectory
{
  /** From the indices of `volume`'s voxels, in place of physical points. Only its physical grid matters. */
  std::vector<ViewMatrix> MapVoxels(const itk::ImageBase<3> & volume) const;

  bool IsCone() const { return !matrices.empty() && lamino::IsCone(matrices[0]); }

  /** Without an orbit, these are 0 and 1. */
  double GetTilt() const { return orbit ? orbit->tilt : 0; }
  double GetMagnification() const { return orbit ? orbit->GetMagnification() : 1; }

  /** The centre and the centre row, with a view's shift. */
  std::array<double, 2> GetCenter(std::size_t view) const;

  /** For each view, from a physical point to the stack's column and row. */
  std::vector<ViewMatrix> matrices;
  /** Its columns, rows and views. */
  itk::ImageRegion<3> stack;
  std::array<double, 2> pixelSize;
  /** The centre and the centre row. */
  std::array<double, 2> center;
  /** Empty unless the views are known to lie on one. */
  std::optional<Orbit> orbit;
};

} // namespace lamino
#pragma GCC visibility pop
