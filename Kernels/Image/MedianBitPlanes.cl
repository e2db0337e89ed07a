// Medians of large windows on devices with local memory. A work-group makes 32 x BLOCK_Y outputs. It stores each bit of
// the keys around them as a plane, 32 pixels to a word. A work-item then finds its median bit by bit from the top, and
// holds the pixels that still match as masks, so that one operation counts 32 of them.
#include "Median.cl"

#define WIDTH (2 * RADIUS_X + 1)
#define HEIGHT (2 * RADIUS_Y + 1)
#define WORDS ((WIDTH + 31) / 32)
#define MASKS (WORDS * HEIGHT * (2 * RADIUS_Z + 1))
#define TILE_HEIGHT (BLOCK_Y + 2 * RADIUS_Y)
#define PLANE_WORDS ((WORDS + 1) * TILE_HEIGHT * (2 * RADIUS_Z + 1))

kernel void median(global const IN * restrict input, global OUT * restrict output, Window window)
{
  local uint planes[BITS][PLANE_WORDS];
  const int3 origin = (int3)(get_group_id(0) * 32, get_group_id(1) * BLOCK_Y, get_group_id(2));
  const int3 corner = window.start.xyz + origin - (int3)(RADIUS_X, RADIUS_Y, RADIUS_Z);
  const uint x = get_local_id(0), y = get_local_id(1);

  for (int word = y * 32 + x; word < PLANE_WORDS; word += 32 * BLOCK_Y)
  {
    const int line = word / (WORDS + 1), first = corner.x + word % (WORDS + 1) * 32;
    global const IN * row =
      NEAREST_ROW(input, window.input, corner.y + line % TILE_HEIGHT, corner.z + line / TILE_HEIGHT);
    UNSIGNED_KEY keys[32];
#pragma unroll
    for (int i = 0; i < 32; ++i)
      keys[i] = (UNSIGNED_KEY)read_keys(row, first + i, window.input.x) - LOWEST_KEY;
#pragma unroll 1
    for (int bit = 0; bit < BITS; ++bit)
    {
      uint bits = 0;
#pragma unroll
      for (int i = 0; i < 32; ++i)
        bits |= ((uint)(keys[i] >> bit) & 1) << i;
      planes[bit][word] = bits;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint matching[MASKS];
#pragma unroll
  for (int m = 0; m < MASKS; ++m)
    matching[m] = m % WORDS < WORDS - 1 ? ~0U : (1U << WIDTH % 32) - 1;
  UNSIGNED_KEY median = 0;
  int rank = RANK;
#pragma unroll 1
  for (int bit = BITS - 1; bit >= 0; --bit)
  {
    uint zeros[MASKS];
    int count = 0;
#pragma unroll
    for (int m = 0; m < MASKS; ++m)
    {
      const int line = m / WORDS / HEIGHT * TILE_HEIGHT + m / WORDS % HEIGHT;
      local const uint * word = planes[bit] + (y + line) * (WORDS + 1) + m % WORDS;
      zeros[m] = matching[m] & ~(uint)(upsample(word[1], word[0]) >> (x & 31));
      count += popcount(zeros[m]);
    }
    const uint isOne = count <= rank ? ~0U : 0;
    rank -= count & isOne;
    median = 2 * median + (isOne & 1);
#pragma unroll
    for (int m = 0; m < MASKS; ++m)
      matching[m] = zeros[m] ^ (matching[m] & isOne);
  }
  write_median(output, window.output, origin + (int3)(x, y, 0), (KEY)(median + LOWEST_KEY));
}
