// Medians of a block of BLOCK_X x BLOCK_Y x BLOCK_Z outputs per work-item, by the minima and maxima in NETWORK.
// laminoMedianNetwork.cxx generates those. They read the block's surroundings as GET(x, y, z) and PUT the results.
#include "Median.cl"

#define SPAN(axis) (BLOCK_##axis + 2 * RADIUS_##axis)

kernel void median(global const IN * restrict input, global OUT * restrict output, Window window)
{
  const int3 origin =
    (int3)(get_global_id(0) * BLOCK_X * LANES, get_global_id(1) * BLOCK_Y, get_global_id(2) * BLOCK_Z);
  if (origin.x >= window.output.x || origin.y >= window.output.y || origin.z >= window.output.z)
    return;
  const int3 corner = window.start.xyz + origin - (int3)(RADIUS_X, RADIUS_Y, RADIUS_Z);
#define READ(dx, dy, dz)                                                                                               \
  read_keys(NEAREST_ROW(input, window.input, corner.y + dy, corner.z + dz), corner.x + dx, window.input.x)
#if LANES == 1
#  define GET READ
#else
  // A vector's read has branches, and one of those per GET would take long to compile.
  KeyN keys[SPAN(Z)][SPAN(Y)][SPAN(X)];
#  pragma unroll 1
  for (int line = 0; line < SPAN(Z) * SPAN(Y); ++line)
#  pragma unroll 1
    for (int x = 0; x < SPAN(X); ++x)
      keys[line / SPAN(Y)][line % SPAN(Y)][x] = READ(x, line % SPAN(Y), line / SPAN(Y));
#  define GET(x, y, z) keys[z][y][x]
#endif
#define PUT(x, y, z, key) write_median(output, window.output, origin + (int3)(x, y, z), key)
  NETWORK
}
