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

  /** This level and ever coarser ones, while they keep `columns`. Unlike Halve(), it smooths first, so that
   * no fine detail turns into coarse detail that moves differently. */
  std::vector<ViewLevel> MakePyramid(std::size_t columns) const;
  ViewLevel Copy() const;
  /** Each view with its shift undone, and continued by its edges. Shifts are in pixels of the original stack. */
  ViewLevel Unshift(const std::vector<Shift> & shifts) const;
  /** Likewise, cropped to what all views have. Empty if that is next to nothing. */
  std::optional<ViewLevel> UnshiftAndCrop(const std::vector<Shift> & shifts) const;
  /** One view for each list of weights. */
  ViewLevel Combine(const std::vector<std::vector<double>> & weights) const;

  /** Takes a level of one view away from each view, in place. */
  void Subtract(const ViewLevel & frame) const;

  /** A median along each row, which removes stripes of up to `width` pixels. */
  ViewLevel RemoveStripes(std::size_t width) const;

  /** Takes the stripes of a weighted sum of `ofViews` away from each view, in place. */
  void SubtractStripes(const ViewLevel & ofViews, const std::vector<double> & weights) const;
  /** A Gaussian within each view. */
  ViewLevel Smooth(double sigma) const;
  /** The difference of that and one that is four times as wide. */
  ViewLevel BandPass(double sigma) const;

  /** Whether views at neighbouring angles share detail that neither stays nor drifts slowly, as no noise or stripe
   * does. */
  bool HasMovingDetail(const std::vector<double> & angles, const std::vector<double> & shares) const;

  /** Converts a column (axis 0) or row (axis 1) of the original stack. */
  double ToOwnIndex(std::size_t axis, double index) const { return (index - first[axis]) / scale[axis]; }

  /** The same views, on this level's pixels. It has no orbit. */
  Trajectory Convert(const Trajectory & original) const;
  ViewLevel With(Buffer others) const { return { std::move(others), size, first, scale, aspect }; }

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
