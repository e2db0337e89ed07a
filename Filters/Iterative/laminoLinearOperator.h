#pragma once

#include "laminoBuffer.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** A linear map A from a volume to a stack of views, with its exact adjoint: the dot product of A x and y is that of x
 * and A^T y. It is all that a solver knows of projection.
 *
 * Both are packed floats on the device, as (x, y, z) and (column, row, view), the first fastest. Calls return once
 * their work is queued. One thread at a time may use an operator. */
class LinearOperator
{
public:
  using Pointer = std::shared_ptr<LinearOperator>;

  struct Shape
  {
    itk::Size<3> volume;
    VolumeImage::SpacingType voxelSize;
    itk::Size<3> stack;
  };

  virtual ~LinearOperator() = default;

  virtual Shape GetShape() const = 0;

  virtual Buffer Apply(const Buffer & volume) = 0;
  virtual Buffer ApplyAdjoint(const Buffer & views) = 0;

  /** The fastest stand-in for the adjoint, up to a smooth factor. */
  virtual Buffer Backproject(const Buffer & views) { return ApplyAdjoint(views); }

  /** The same map onto a block of the views. */
  virtual Pointer SelectViews(std::size_t first, std::size_t count) const = 0;

  /** The device memory that a call takes beside its argument and its result. */
  virtual double CountScratchBytes() const = 0;
};

/** The line integrals of ForwardProjectionImageFilter through `volume`'s largest region, by Joseph's method (1982). For
 * a part of a volume, give it that part as its region. `raysPerDetector` is per axis, and 0 takes as many as a pixel
 * covers voxels. */
LinearOperator::Pointer MakeProjector(const Device::Pointer & device,
                                      const Trajectory & trajectory,
                                      const itk::ImageBase<3> & volume,
                                      std::size_t raysPerDetector = 0);

} // namespace lamino
#pragma GCC visibility pop
