#pragma once

#include <array>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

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

} // namespace lamino
#pragma GCC visibility pop
