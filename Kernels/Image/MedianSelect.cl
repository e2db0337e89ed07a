// Medians of windows of any size, without scratch memory. The median's key is found bit by bit from the top, by
// counting the keys below a candidate. A work-item makes BLOCK_Y outputs below one another, which share their reads.
#include "Median.cl"

#define EACH_OUTPUT _Pragma("unroll") for (int k = 0; k < BLOCK_Y; ++k)

// True is 1 in a scalar, and -1 in a vector.
#if LANES == 1
#  define COUNT(condition) (condition)
#else
#  define COUNT(condition) (-CONVERT(int, condition))
#endif

kernel void median(global const IN * restrict input, global OUT * restrict output, Window window)
{
  const int3 origin = (int3)(get_global_id(0) * LANES, get_global_id(1) * BLOCK_Y, get_global_id(2));
  if (origin.x >= window.output.x || origin.y >= window.output.y || origin.z >= window.output.z)
    return;
  const int3 center = window.start.xyz + origin;
  const bool isInside = center.x >= RADIUS_X && center.x + RADIUS_X + LANES <= window.input.x;

  KeyN medians[BLOCK_Y];
  EACH_OUTPUT medians[k] = (KEY)LOWEST_KEY;
  for (int bit = BITS - 1; bit >= 0; --bit)
  {
    KeyN candidates[BLOCK_Y];
    intN below[BLOCK_Y] = { 0 };
    EACH_OUTPUT candidates[k] =
      AS(KEY, (VECTOR_OF(UNSIGNED_KEY))(AS(UNSIGNED_KEY, medians[k]) + (UNSIGNED_KEY)((UNSIGNED_KEY)1 << bit)));
    for (int dz = -RADIUS_Z; dz <= RADIUS_Z; ++dz)
      for (int dy = -RADIUS_Y; dy < RADIUS_Y + BLOCK_Y; ++dy)
      {
        global const IN * row = NEAREST_ROW(input, window.input, center.y + dy, center.z + dz);
        intN inRow[BLOCK_Y] = { 0 };
        if (isInside)
        {
#pragma unroll 8
          for (int dx = -RADIUS_X; dx <= RADIUS_X; ++dx)
          {
            const KeyN keys = to_key(LOAD(row + center.x + dx));
            EACH_OUTPUT inRow[k] += COUNT(keys < candidates[k]);
          }
        }
        else
        {
#pragma unroll 1
          for (int dx = -RADIUS_X; dx <= RADIUS_X; ++dx)
          {
            const KeyN keys = read_keys(row, center.x + dx, window.input.x);
            EACH_OUTPUT inRow[k] += COUNT(keys < candidates[k]);
          }
        }
        EACH_OUTPUT below[k] += dy - k >= -RADIUS_Y && dy - k <= RADIUS_Y ? inRow[k] : (intN)0;
      }
    EACH_OUTPUT medians[k] = CONVERT(KEY, below[k] <= RANK) != (KEY)0 ? candidates[k] : medians[k];
  }
  EACH_OUTPUT write_median(output, window.output, origin + (int3)(0, k, 0), medians[k]);
}
