#pragma once

#include "laminoKernel.h"
#include "laminoRayView.h"

#include <optional>

namespace lamino
{

/** How ProjectLines.cl takes the views of one slice that share their axes. */
struct RayLines
{
  ProgramSource source;
  WorkShape shape;
  /** Per run. */
  std::size_t planes;
  std::size_t cells;
  cl_int origin;
};

/** Nothing if the rays are too steep for a tile, or too few to fill the device. `size` is along (p, q, s). */
std::optional<RayLines> PlanLines(const Device::Pointer & device,
                                  const std::vector<RayView> & views,
                                  const std::array<std::size_t, 3> & size);

} // namespace lamino
