// A FLAT Project.cl for devices with fast local memory. A work-group of ITEMS keeps a run of PLANES lines of voxels
// there. Of each of its views it sums the rays that cross a cell of CELL voxels in the run's middle.
#include "Line.cl"
#include "RayCells.cl"

// Work-items along a view. Two views then read from different banks.
#define SPAN 8

#define ROWS_PER_PASS (ITEMS / TILE_WIDTH)
#define PASSES ((PLANES + ROWS_PER_PASS - 1) / ROWS_PER_PASS)

// Reads `count` lines of `width` voxels, from `corner` on. All else is 0.
void load_tile(global const float * restrict lines, int width, int count, int corner, local float2 * tile)
{
  const int id = get_local_id(1) * SPAN + get_local_id(0), column = id % TILE_WIDTH, row = id / TILE_WIDTH;
  if (row >= ROWS_PER_PASS)
    return;
  const bool isInside = (uint)(corner + column) < (uint)(width - 1);
  global const float * voxel = lines + (row * width + corner + column);
  // All reads are on their way before the first is waited for.
  float2 pairs[PASSES];
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass, voxel += ROWS_PER_PASS * width)
    pairs[pass] = isInside && row + pass * ROWS_PER_PASS < count ? (float2)(voxel[0], voxel[1]) : 0.0f;
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass)
    if (row + pass * ROWS_PER_PASS < PLANES)
      tile[id + pass * ROWS_PER_PASS * TILE_WIDTH] = make_line_texel(pairs[pass].x, pairs[pass].y, column);
}

// Work-groups are (cell, views). The cells' tiles start at `origin`, CELL apart.
kernel void project(global const float * restrict planes,
                    int4 size,
                    float4 spacing,
                    global const View * restrict views,
                    int viewCount,
                    int origin,
                    int firstPlane,
                    global float * restrict stack,
                    int2 detector,
                    float2 shift,
                    float weight)
{
  local float2 tile[PLANES * TILE_WIDTH];
  const int corner = origin + get_group_id(0) * CELL, width = get_padded(size).x;
  load_tile(planes + (long)firstPlane * width, width, size.z - firstPlane, corner, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(1) >= viewCount)
    return;

  global const View * view = views + get_global_id(1);
  const float middle = (float)(firstPlane - size.z / 2) + 0.5f * (PLANES - 1), centre = (float)corner + CENTRE;
  const int left = find_column(view, centre - 0.5f * CELL, 0.0f, middle, shift.x),
            right = find_column(view, centre + 0.5f * CELL, 0.0f, middle, shift.x);
  global float * row = stack + (long)view->divisor.w * detector.x + detector.x / 2;
  const int end = min(max(left, right), detector.x - detector.x / 2);
  for (int u = max(min(left, right), -detector.x / 2) + get_local_id(0); u < end; u += SPAN)
  {
    const float before = row[u];
    const Ray ray = get_ray(view, (float)u + shift.x, shift.y);
    const float start = fma(middle, ray.slopeP, ray.p - centre);
    float sum = 0.0f;
#pragma unroll
    for (int plane = 0; plane < PLANES; ++plane)
      sum += sample_line(tile + plane * TILE_WIDTH, fma((float)plane - 0.5f * (PLANES - 1), ray.slopeP, start));
    row[u] = before + sum * weight * get_step_length(ray, spacing);
  }
}
