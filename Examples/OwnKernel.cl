#include "UserFilter.cl"

kernel void local_range(FILTER_PARAMETERS, float gain)
{
  IN low = READ(0, 0, 0), high = low;
  for (int z = -RADIUS_Z; z <= RADIUS_Z; ++z)
    for (int y = -RADIUS_Y; y <= RADIUS_Y; ++y)
      for (int x = -RADIUS_X; x <= RADIUS_X; ++x)
      {
        low = min(low, READ(x, y, z));
        high = max(high, READ(x, y, z));
      }
  WRITE((OUT)(gain * (high - low)));
}
