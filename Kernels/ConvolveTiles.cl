// Convolution along y and x in one pass, with TAPS_Y and TAPS_X taps. Each of a work-group's ITEMS work-items filters
// one input column into ROWS rows of a tile in local memory. The tile's rows then give COLUMNS outputs each, four per
// work-item at a time.
#include "Convolve.cl"

// As a kernel argument they cost no loads.
typedef struct
{
  SUM taps[TAPS_X + TAPS_Y];
} Taps;

typedef JOIN(SUM, 4) Sum4;
typedef JOIN(OUT, 4) Out4;
#define QUADS_PER_OUTPUT ((TAPS_X + 6) / 4)

kernel void convolve(
  global const IN * restrict input, global OUT * restrict output, Window window, Taps weights, SUM outside)
{
  const uint id = get_local_id(0);
  const int2 origin = (int2)(get_group_id(0) * COLUMNS, get_group_id(1) * ROWS);
  const int x = window.start.x + origin.x + (int)id - (TAPS_X - 1) / 2,
            top = window.start.y + origin.y - (TAPS_Y - 1) / 2;
  global const IN * column = input + get_group_id(2) * window.input.x * window.input.y + fold(x, window.input.x);
  output += (get_group_id(2) * window.output.y + origin.y) * window.output.x + origin.x;

  IN pixels[ROWS + TAPS_Y - 1];
  if (top >= 0 && top + ROWS + TAPS_Y - 1 <= window.input.y)
  {
    column += (long)top * window.input.x;
#pragma unroll
    for (int j = 0; j < ROWS + TAPS_Y - 1; ++j, column += window.input.x)
      pixels[j] = *column;
  }
  else
  {
#pragma unroll
    for (int j = 0; j < ROWS + TAPS_Y - 1; ++j)
      pixels[j] = column[(long)fold(top + j, window.input.y) * window.input.x];
  }
  SUM values[ROWS + TAPS_Y - 1];
#pragma unroll
  for (int j = 0; j < ROWS + TAPS_Y - 1; ++j)
    values[j] = is_constant(x, window.input.x) || is_constant(top + j, window.input.y) ? outside : (SUM)pixels[j];

  SUM filtered[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; ++row)
  {
    filtered[row] = weights.taps[TAPS_X] * values[row];
#pragma unroll
    for (int j = 1; j < TAPS_Y; ++j)
      filtered[row] += weights.taps[TAPS_X + j] * values[row + j];
  }

#if TAPS_X == 1
  const int rows = origin.x + (int)id < window.output.x ? window.output.y - origin.y : 0;
  output += id;
#  pragma unroll
  for (int row = 0; row < ROWS; ++row, output += window.output.x)
    if (row < rows)
      *output = TO_OUTPUT(OUT, weights.taps[0] * filtered[row]);
#else
  local Sum4 tile[ROWS][ITEMS / 4];
#  pragma unroll
  for (int row = 0; row < ROWS; ++row)
    ((local SUM *)tile[row])[id] = filtered[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int quad = id % (ITEMS / 4);
  const int left = quad < COLUMNS / 4 ? window.output.x - origin.x - 4 * quad : 0;
  const int rows = left > 0 ? min(ROWS, window.output.y - origin.y) : 0;
  for (int row = id / (ITEMS / 4); row < rows; row += 4)
  {
    SUM line[4 * QUADS_PER_OUTPUT];
#  pragma unroll
    for (int j = 0; j < QUADS_PER_OUTPUT; ++j)
    {
      const Sum4 four = tile[row][quad + j];
      line[4 * j] = four.x, line[4 * j + 1] = four.y, line[4 * j + 2] = four.z, line[4 * j + 3] = four.w;
    }
    Sum4 sums = 0;
#  pragma unroll
    for (int j = 0; j < TAPS_X; ++j)
      sums += weights.taps[j] * (Sum4)(line[j], line[j + 1], line[j + 2], line[j + 3]);
    const Out4 result = TO_OUTPUT(JOIN(OUT, 4), sums);
    global OUT * target = output + (long)row * window.output.x + 4 * quad;
    if (window.output.x % 4 == 0)
      *(global Out4 *)target = result;
    else
    {
      target[0] = result.x;
      if (left > 1)
        target[1] = result.y;
      if (left > 2)
        target[2] = result.z;
      if (left > 3)
        target[3] = result.w;
    }
  }
#endif
}
