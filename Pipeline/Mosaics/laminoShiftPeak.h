#pragma once

#include "laminoShiftMap.h"

namespace lamino::mosaic
{

/** How far a tile must move along a unit vector, in voxels. */
struct TileShift
{
  Vector direction;
  double length;
  double uncertainty;
};

struct Peak
{
  double correlation;
  /** One for each direction that the map decides, so none for noise, and none along parallel traces. */
  std::vector<TileShift> shifts = {};
};

Peak FindPeak(const ShiftMap & map, const itk::Size<3> & reach);

} // namespace lamino::mosaic
