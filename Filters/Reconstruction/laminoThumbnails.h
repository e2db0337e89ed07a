#pragma once

#include "laminoDevice.h"
#include "laminoGeometry.h"

#include <set>

namespace lamino
{

/** Some views of a stack, binned to at most 160 columns, on the host. */
struct Thumbnails
{
  /** Fewer show nothing of a sample's outline. */
  static constexpr std::size_t FewestColumns = 12;

  /** Requests every `step`th view, and keeps those that are not blank. `all` map physical points to the stack. */
  static Thumbnails Load(const Device::Pointer & device,
                         ProjectionImage * views,
                         const std::vector<ViewMatrix> & all,
                         std::size_t step,
                         std::size_t perBatch,
                         const std::function<std::set<std::size_t>()> & findBlankViews);

  /** Binned by 2. */
  Thumbnails Halve() const;

  /** The physical width of a pixel at the origin. */
  double GetPixelLength() const;

  float * GetRow(std::size_t row, std::size_t view) { return &pixels[(view * size[1] + row) * size[0]]; }
  const float * GetRow(std::size_t row, std::size_t view) const { return &pixels[(view * size[1] + row) * size[0]]; }

  /** What was not finite is 0. */
  std::vector<float> pixels;
  /** Columns, rows and views. */
  std::array<std::size_t, 3> size;
  /** The stack's columns and rows in each pixel. */
  std::array<double, 2> block;
  /** From physical points to these pixels. */
  std::vector<ViewMatrix> matrices;
};

} // namespace lamino
