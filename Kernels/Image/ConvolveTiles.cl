// Convolution along y, z and x in one pass, with TAPS_Y, TAPS_Z and TAPS_X taps. Each of a work-group's ITEMS
// work-items filters one input column into ROWS rows of a tile in local memory. The tile's rows then give COLUMNS
// outputs each, four per work-item at a time. With more than one tap along z, a work-group goes through several slices.
#include "Convolve.cl"

// As a kernel argument they cost no loads.
typedef struct
{
  SUM x[TAPS_X];
  SUM y[TAPS_Y];
  SUM z[TAPS_Z];
} Taps;

typedef JOIN(SUM, 4) Sum4;
typedef JOIN(OUT, 4) Out4;
#define QUADS_PER_OUTPUT ((TAPS_X + 6) / 4)

void filter_column(
  global const IN * restrict input, Window window, int x, int top, int z, const SUM * taps, SUM outside, SUM * filtered)
{
  global const IN * column =
    input + (long)fold(z, window.input.z) * window.input.x * window.input.y + fold(x, window.input.x);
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
    values[j] = is_constant(x, window.input.x) || is_constant(z, window.input.z) || is_constant(top + j, window.input.y)
                  ? outside
                  : (SUM)pixels[j];

#pragma unroll
  for (int row = 0; row < ROWS; ++row)
  {
    filtered[row] = taps[0] * values[row];
#pragma unroll
    for (int j = 1; j < TAPS_Y; ++j)
      filtered[row] += taps[j] * values[row + j];
  }
}

// Adds a slice to the sums that wait for it, and replaces it by the one that it completes.
void filter_depth(const SUM * taps, SUM waiting[TAPS_Z][ROWS], SUM * filtered)
{
#pragma unroll
  for (int row = 0; row < ROWS; ++row)
  {
    SUM carried = 0;
#pragma unroll
    for (int j = 0; j < TAPS_Z; ++j)
    {
      const SUM sum = carried + taps[j] * filtered[row];
      carried = waiting[j][row];
      waiting[j][row] = sum;
    }
    filtered[row] = waiting[TAPS_Z - 1][row];
  }
}

// `output` is at the tile's `origin`.
void filter_rows(const SUM * filtered,
                 const SUM * taps,
                 local Sum4 tile[ROWS][ITEMS / 4],
                 Window window,
                 int2 origin,
                 global OUT * restrict output)
{
  const uint id = get_local_id(0);
#if TAPS_X == 1
  const int rows = origin.x + (int)id < window.output.x ? window.output.y - origin.y : 0;
  output += id;
#  pragma unroll
  for (int row = 0; row < ROWS; ++row, output += window.output.x)
    if (row < rows)
      *output = TO_OUTPUT(OUT, taps[0] * filtered[row]);
#else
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
      sums += taps[j] * (Sum4)(line[j], line[j + 1], line[j + 2], line[j + 3]);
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

kernel void convolve(
  global const IN * restrict input, global OUT * restrict output, Window window, Taps taps, SUM outside, int slices)
{
  local Sum4 tile[ROWS][ITEMS / 4];
  const int3 origin = (int3)(get_group_id(0) * COLUMNS, get_group_id(1) * ROWS, get_group_id(2) * slices);
  const int3 first = window.start.xyz + origin - (int3)(TAPS_X - 1, TAPS_Y - 1, TAPS_Z - 1) / 2;
  const int x = first.x + (int)get_local_id(0);
  output += ((long)origin.z * window.output.y + origin.y) * window.output.x + origin.x;
  SUM filtered[ROWS];
#if TAPS_Z == 1
  filter_column(input, window, x, first.y, first.z, taps.y, outside, filtered);
  filter_rows(filtered, taps.x, tile, window, origin.xy, output);
#else
  SUM waiting[TAPS_Z][ROWS] = { { 0 } };
  int z = first.z;
  for (; z < first.z + TAPS_Z - 1; ++z)
  {
    filter_column(input, window, x, first.y, z, taps.y, outside, filtered);
    filter_depth(taps.z, waiting, filtered);
  }
  const int end = z + min(slices, window.output.z - origin.z);
  do
  {
    filter_column(input, window, x, first.y, z, taps.y, outside, filtered);
    filter_depth(taps.z, waiting, filtered);
    // The last slice's tile must have been read.
    barrier(CLK_LOCAL_MEM_FENCE);
    filter_rows(filtered, taps.x, tile, window, origin.xy, output);
    output += (long)window.output.x * window.output.y;
  } while (++z < end);
#endif
}
