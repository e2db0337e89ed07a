// Backprojection voxel by voxel, for what the other kernels do not take: a CONE without tiles, and a FLAT volume of one
// slice in the plane of one row. WEIGHTED divides each sample by the square of its depth.
#include "Gather.cl"

// Zeros around each view.
#define PAD 2
#define PAD_ROWS (FLAT ? 0 : PAD)

// From a voxel, counted from the volume's middle, to a padded pixel.
typedef struct
{
  float4 u;
  float4 v;
  float4 depth;
} Matrix;

kernel void pad_views(global const float * restrict views, int2 detector, int firstView, global float * restrict padded)
{
  const int2 size = detector + (int2)(2 * PAD, 2 * PAD_ROWS);
  const int u = get_global_id(0) - PAD, v = get_global_id(1) - PAD_ROWS;
  if (u + PAD >= size.x || v + PAD_ROWS >= size.y)
    return;
  const bool isInside = u >= 0 && u < detector.x && v >= 0 && v < detector.y;
  padded[(get_global_id(2) * size.y + v + PAD_ROWS) * size.x + u + PAD] =
    isInside ? views[((firstView + get_global_id(2)) * detector.y + v) * detector.x + u] : 0.0f;
}

// A work-item takes a vector of voxels along x, in each of RUNS rows.
kernel void backproject(global const float * restrict views,
                        int2 detector,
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
  const int2 padded = detector + (int2)(2 * PAD, 2 * PAD_ROWS);
  const float2 highest = convert_float2(detector + PAD);
  const floatN atX = (float)(x - size.x / 2) + LANE_NUMBERS;
  const float atY = (float)(y - size.y / 2), atZ = FLAT ? 0.0f : (float)(z - size.z / 2);
  floatN sums[RUNS];
#pragma unroll
  for (int run = 0; run < RUNS; ++run)
    sums[run] = 0.0f;
  for (int view = 0; view < viewCount; ++view, views += (long)padded.x * padded.y)
  {
    const Matrix matrix = matrices[firstView + view];
#define OF_VOXEL(row) (row.x * atX + (row.y * atY + row.z * atZ + row.w))
    const floatN u = OF_VOXEL(matrix.u), v = OF_VOXEL(matrix.v), depth = OF_VOXEL(matrix.depth);
#pragma unroll
    for (int run = 0; run < RUNS; ++run)
    {
      const floatN scale = CONE ? 1.0f / (depth + (float)run * matrix.depth.y) : 1.0f;
      floatN across, down;
      const uintN column = split(limit((u + (float)run * matrix.u.y) * scale, PAD - 1, highest.x), &across);
      const uintN offset =
        FLAT ? column
             : split(limit((v + (float)run * matrix.v.y) * scale, PAD - 1, highest.y), &down) * (uint)padded.x + column;
      floatN value = gather_between(views, offset, across);
#if !FLAT
      value += down * (gather_between(views, offset + (uint)padded.x, across) - value);
#endif
      sums[run] += WEIGHTED ? value * (scale * scale) : value;
    }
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
