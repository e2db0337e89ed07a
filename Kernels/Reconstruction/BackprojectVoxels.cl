// Backprojection voxel by voxel, for what the other kernels do not take: a CONE without tiles, and a FLAT volume of one
// slice in the plane of one row. WEIGHTED divides each sample by the square of its depth.
#include "Series.cl"

// Zeros around each view. With COVERED, the columns of them reach so far that every voxel falls within.
#define PAD_ROWS (FLAT ? 0 : 2)

// A pixel, and the slope to its right neighbour.
typedef float2 Texel;

floatN interpolate(global const Texel * restrict texels, uintN offsets, floatN fraction)
{
  uint at[LANES];
  STORE(offsets, at);
  Texel found[LANES];
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane)
    found[lane] = texels[at[lane]];
#define VALUE(i) found[i].x
#define SLOPE(i) found[i].y
  return fraction * BUILD(float, SLOPE) + BUILD(float, VALUE);
}

// Both kinds of Matrix lead from a voxel, counted from the volume's middle, to a padded pixel. add_view() takes the
// RUNS vectors of voxels that start at `first`.
#if CONE
typedef struct
{
  float4 u;
  float4 v;
  float4 depth;
} Matrix;

// The run at t = 0. Past the volume's edge, a close source may be behind the middle one.
#  define MIDDLE (TERMS == 0 ? 0 : RUNS / 2)

void add_view(global const Texel * restrict view, int pitch, float2 highest, Matrix matrix, float3 first, floatN * sums)
{
#  define AT_MIDDLE(row) (row.x * (first.x + LANE_NUMBERS) + (row.y * (first.y + MIDDLE) + row.z * first.z + row.w))
  const floatN scale = invert(AT_MIDDLE(matrix.depth)), bend = matrix.depth.y * scale;
  const floatN u = AT_MIDDLE(matrix.u) * scale, slopeU = matrix.u.y * scale - u * bend;
  const floatN v = AT_MIDDLE(matrix.v) * scale, slopeV = matrix.v.y * scale - v * bend;
#  pragma unroll
  for (int run = 0; run < RUNS; ++run)
  {
    const float t = (float)(run - MIDDLE);
    const floatN ownU = follow(u, slopeU, bend, t);
    floatN across, down;
    uintN offset = split(COVERED ? ownU : limit(ownU, 1.0f, highest.x), &across);
    if (!FLAT)
      offset += split(limit(follow(v, slopeV, bend, t), 1.0f, highest.y), &down) * (uint)pitch;
    floatN value = interpolate(view, offset, across);
    if (!FLAT)
      value += down * (interpolate(view, offset + (uint)pitch, across) - value);
    const floatN ownScale = WEIGHTED ? follow(scale, -scale * bend, bend, t) : 1.0f;
    sums[run] += value * (ownScale * ownScale);
  }
}
#else
// u is the sum of both. `coarse` has so few bits that its sums are exact.
typedef struct
{
  float4 coarse;
  float4 fine;
} Matrix;

void add_view(global const Texel * restrict view, int pitch, float2 highest, Matrix matrix, float3 first, floatN * sums)
{
#  define AT_FIRST(row) (row.x * first.x + (row.y * first.y + row.w))
  const float coarse = AT_FIRST(matrix.coarse), whole = floor(coarse);
  const float2 step = matrix.coarse.xy + matrix.fine.xy;
  const floatN rest = step.x * LANE_NUMBERS + ((coarse - whole) + AT_FIRST(matrix.fine));
#  pragma unroll
  for (int run = 0; run < RUNS; ++run)
  {
    const floatN offset = rest + (float)run * step.y;
    floatN across;
    const uintN column = split_sum(whole, COVERED ? offset : limit(offset, 1.0f - whole, highest.x - whole), &across);
    sums[run] += interpolate(view, column, across);
  }
}
#endif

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
  const float3 first = convert_float3((int3)(x - size.x / 2, y - size.y / 2, FLAT ? 0 : z - size.z / 2));
  floatN sums[RUNS];
#pragma unroll
  for (int run = 0; run < RUNS; ++run)
    sums[run] = 0.0f;
  for (int view = 0; view < viewCount; ++view, views += (long)padded.x * padded.y)
    add_view(views, padded.x, highest, matrices[firstView + view], first, sums);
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
