#pragma once

#include "laminoBuffer.h"
#include "laminoGeometry.h"

namespace lamino
{

/** A whole stack of views on the device, at one resolution. */
struct ViewLevel
{
  /** Streams `views` in, binned by `factor`. `progress` gets the fraction done. */
  static ViewLevel Load(const Device::Pointer & device,
                        ProjectionImage * views,
                        std::size_t factor,
                        const std::function<void(double)> & progress);

  /** Binned by 2. */
  ViewLevel Halve() const;

  /** One view for each list of weights. */
  ViewLevel Combine(const std::vector<std::vector<double>> & weights) const;

  /** Takes a level of one view away from each view, in place. */
  void Subtract(const ViewLevel & frame) const;

  /** A median along each row, which removes stripes of up to `width` pixels. */
  ViewLevel RemoveStripes(std::size_t width) const;

  /** A Gaussian within each view. */
  ViewLevel Smooth(double sigma) const;

  /** Whether views at neighbouring angles share detail that neither stays nor drifts slowly, as no noise or stripe
   * does. */
  bool HasMovingDetail(const std::vector<double> & angles, const std::vector<double> & shares) const;

  /** Converts a column (axis 0) or row (axis 1) of the original stack. */
  double ToOwnIndex(std::size_t axis, double index) const { return (index - first[axis]) / scale[axis]; }

  Buffer pixels;
  /** Columns, rows and views. */
  std::array<std::size_t, 3> size;
  /** Where the first pixel lies, and how large a pixel is, in those of the original stack. */
  std::array<double, 2> first;
  std::array<double, 2> scale;
  /** The original pixels' width over their height. */
  double aspect;
};

} // namespace lamino
