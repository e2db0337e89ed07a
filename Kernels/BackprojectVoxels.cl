// Backprojection voxel by voxel, for what the other kernels do not take: a CONE without tiles, and a FLAT volume of one
// slice in the plane of one row. WEIGHTED divides each sample by the square of its depth.
#include "Gather.cl"

// Zeros around each view. With COVERED, the columns of them reach so far that every voxel falls within.
#define PAD_ROWS (FLAT ? 0 : 2)

// A pixel, and the slope to its right neighbour.
typedef float2 Texel;

floatN interpolate(global const Texel * restrict texels, uintN offsets, floatN fraction, floatN sum)
{
  uint at[LANES];
  STORE(offsets, at);
  Texel found[LANES];
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane)
    found[lane] = texels[at[lane]];
#define VALUE(i) found[i].x
#define SLOPE(i) found[i].y
  return fraction * BUILD(float, SLOPE) + (sum + BUILD(float, VALUE));
}

// Newton's step makes the fast one exact.
floatN invert(floatN value)
{
  const floatN rough = native_recip(value);
  return rough + rough * (1.0f - value * rough);
}

// From a voxel, counted from the volume's middle, to a padded pixel. Without a CONE, `u` has so few bits that its sums
// are exact, and `v` is the rest of it.
typedef struct
{
  float4 u;
  float4 v;
  float4 depth;
} Matrix;

kernel void pad_views(
  global const float * restrict views, int2 detector, int pad, int firstView, global Texel * restrict padded)
{
  const int2 size = detector + (int2)(2 * pad, 2 * PAD_ROWS);
  const int u = get_global_id(0) - pad, v = get_global_id(1) - PAD_ROWS;
  if (u + pad >= size.x || v + PAD_ROWS >= size.y)
    return;
  const long row = (long)((firstView + get_global_id(2)) * detector.y + v) * detector.x;
#define PIXEL(u) ((u) >= 0 && (u) < detector.x && v >= 0 && v < detector.y ? views[row + (u)] : 0.0f)
  padded[(get_global_id(2) * size.y + v + PAD_ROWS) * size.x + u + pad] = (Texel)(PIXEL(u), PIXEL(u + 1) - PIXEL(u));
}

// A work-item takes a vector of voxels along x, in each of RUNS rows.
kernel void backproject(global const Texel * restrict views,
                        int2 detector,
                        int pad,
                        global const Matrix * restrict matrices,
                        int firstView,
                        int viewCount,
                        global float * restrict volume,
                        int4 size,
                        long firstSlice,
                        long sliceStride)
{
  const int x = get_global_id(0) * LANES, y = get_global_id(1) * RUNS, z = get_global_id(2);
  if (x >= size.x || y >= size.y || z >= size.z)
    return;
  const int2 padded = detector + (int2)(2 * pad, 2 * PAD_ROWS);
  const float2 highest = convert_float2(detector + (int2)(pad, PAD_ROWS));
  const floatN atX = (float)(x - size.x / 2) + LANE_NUMBERS;
  const float atY = (float)(y - size.y / 2), atZ = FLAT ? 0.0f : (float)(z - size.z / 2);
  floatN sums[RUNS];
#pragma unroll
  for (int run = 0; run < RUNS; ++run)
    sums[run] = 0.0f;
  for (int view = 0; view < viewCount; ++view, views += (long)padded.x * padded.y)
  {
    const Matrix matrix = matrices[firstView + view];
#if !CONE
    const float firstX = (float)(x - size.x / 2);
    const float coarse = matrix.u.x * firstX + (matrix.u.y * atY + matrix.u.w), whole = floor(coarse);
    const float2 step = matrix.u.xy + matrix.v.xy;
    const floatN rest =
      step.x * LANE_NUMBERS + ((coarse - whole) + (matrix.v.x * firstX + (matrix.v.y * atY + matrix.v.w)));
#  pragma unroll
    for (int run = 0; run < RUNS; ++run)
    {
      const floatN offset = rest + (float)run * step.y;
      floatN across;
      const uintN column = split_sum(whole, COVERED ? offset : limit(offset, 1.0f - whole, highest.x - whole), &across);
      sums[run] = interpolate(views, column, across, sums[run]);
    }
#else
#  define OF_VOXEL(row) (row.x * atX + (row.y * atY + row.z * atZ + row.w))
    const floatN u = OF_VOXEL(matrix.u), v = OF_VOXEL(matrix.v), depth = OF_VOXEL(matrix.depth);
#  pragma unroll
    for (int run = 0; run < RUNS; ++run)
    {
      const floatN scale = invert(depth + (float)run * matrix.depth.y);
      const floatN ownU = (u + (float)run * matrix.u.y) * scale;
      floatN across, down;
      const uintN column = split(COVERED ? ownU : limit(ownU, 1.0f, highest.x), &across);
#  if FLAT && !WEIGHTED
      sums[run] = interpolate(views, column, across, sums[run]);
#  else
      const uintN offset =
        FLAT ? column
             : split(limit((v + (float)run * matrix.v.y) * scale, 1.0f, highest.y), &down) * (uint)padded.x + column;
      floatN value = interpolate(views, offset, across, -0.0f);
#    if !FLAT
      value += down * (interpolate(views, offset + (uint)padded.x, across, -0.0f) - value);
#    endif
      sums[run] += WEIGHTED ? value * (scale * scale) : value;
#  endif
    }
#endif
  }
#pragma unroll
  for (int run = 0; run < RUNS; ++run)
  {
    float values[LANES];
    STORE(sums[run], values);
    global float * row = volume + firstSlice + z * sliceStride + (long)(y + run) * size.x;
    for (int lane = 0; lane < LANES && x + lane < size.x && y + run < size.y; ++lane)
      row[x + lane] += values[lane];
  }
}
