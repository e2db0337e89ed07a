// Project.cl for devices with fast local memory. The images are a run of planes, stored with q fastest, and a work-item
// sums DEPTH rays down a detector column.
//
// A tile only pays if many views share it. So a work-group takes a bundle of BLOCK_Y views of about one direction, and
// of each the rays that cross one cell of the run's middle plane. They stay close to one another for the length of the
// run.
#include "RayCells.cl"
#include "RayPlanes.cl"
#include "Tile.cl"

// Here positions in a plane are (q, p).
typedef struct
{
  // The grid of cells. None holds more than BLOCK_X columns of DEPTH rays.
  float2 origin;
  float2 cell;
  int firstView;
  int viewCount;
} Bundle;

// Rays down a column, in the order of rising p. Those from `first` to before `end` are the cell's, and on the detector.
typedef struct
{
  int2 pixel;
  int direction;
  int first;
  int end;
} Rays;

// A cell owns the columns that cross its middle line of p, and on those the rays within its range of p.
Rays find_rays(global const View * view, Bundle bundle, float s, int2 detector, float2 shift, int index)
{
  const float2 cell = (float2)((float)get_group_id(1), (float)get_group_id(2));
  const float2 low = fma(cell, bundle.cell, bundle.origin), high = fma(cell + 1.0f, bundle.cell, bundle.origin);
  const float middle = fma(cell.y + 0.5f, bundle.cell.y, bundle.origin.y);
  const int left = find_column(view, middle, low.x, s, shift.x), right = find_column(view, middle, high.x, s, shift.x);
  const int u = min(left, right) + index;
  const int2 origin = detector / 2;
  const int from = find_row(view, low.y, (float)u + shift.x, s, shift.y) + origin.y,
            to = find_row(view, high.y, (float)u + shift.x, s, shift.y) + origin.y;
  const int top = max(min(from, to), 0), bottom = min(max(from, to), detector.y);
  const bool isSeen = u < max(left, right) && (uint)(u + origin.x) < (uint)detector.x, descends = from < to;
  const Rays rays = { (int2)(u + origin.x, descends ? from : from - 1), descends ? 1 : -1,
                      descends ? top - from : from - bottom,
                      !isSeen    ? 0
                      : descends ? bottom - from
                                 : from - top };
  return rays;
}

// Where a ray crosses the run's first and last plane.
float4 cross_ends(Ray ray, float2 ends)
{
  return (float2)(ray.q, ray.p).xyxy + ends.xxyy * (float2)(ray.slopeQ, ray.slopeP).xyxy;
}

// The least and greatest of the work-items' values, rounded outwards.
void find_bounds(bool counts, float4 * lowest, float4 * highest, local int * bounds)
{
  if (get_local_id(0) < 8)
    bounds[get_local_id(0)] = INT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  int own[8];
  vstore8(convert_int8(floor((float8)(*lowest, -*highest) * 64.0f - 1.0f)), 0, own);
#pragma unroll
  for (int index = 0; index < 8; ++index)
    if (counts)
      atomic_min(bounds + index, own[index]);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float8 found = bounds[0] == INT_MAX ? (float8)(0.0f) : convert_float8(vload8(0, bounds)) / 64.0f;
  *lowest = found.lo;
  *highest = -found.hi;
}

// The line through positions at the `ends`, as find_planes() takes it.
float4 connect(float4 positions, float2 ends)
{
  const float2 slope = (positions.zw - positions.xy) / fmax(ends.y - ends.x, 1.0f),
               base = positions.xy - slope * ends.x;
  return (float4)(base.y, slope.y, base.x, slope.x);
}

int2 find_corner(float4 line, int s)
{
  return convert_int2(floor(line.zx + line.wy * (float)s));
}

// Work-groups are (bundle, cell), so that those that run together find their voxels in the cache. `run` is the first
// and last plane, counted from the middle one.
kernel void project(global const float * restrict planes,
                    int4 size,
                    float4 spacing,
                    global const View * restrict views,
                    global const Bundle * restrict bundles,
                    int firstBundle,
                    int2 run,
                    global float * restrict stack,
                    int2 detector,
                    float2 shift,
                    float weight)
{
  local int bounds[8];
  local Texel tiles[2][TILE_TEXELS];
  const Bundle bundle = bundles[firstBundle + get_group_id(0)];
  const int2 inBlock = get_place_in_block(), padded = get_padded(size).yx;
  global const View * view = views + bundle.firstView + min(inBlock.y, bundle.viewCount - 1);
  const float2 ends = convert_float2(run);
  const Rays rays = find_rays(view, bundle, 0.5f * (ends.x + ends.y), detector, shift, inBlock.x);
  const bool hasRays = rays.first < rays.end && inBlock.y < bundle.viewCount;
  const float2 at = convert_float2(rays.pixel - detector / 2) + shift;
  const float direction = (float)rays.direction;
  const Ray ray = get_ray(view, at.x, at.y);

  const float4 first = cross_ends(ray, ends),
               last = cross_ends(get_ray(view, at.x, at.y + direction * (DEPTH - 1)), ends);
  float4 lowest = fmin(first, last), highest = fmax(first, last);
  find_bounds(hasRays, &lowest, &highest, bounds);
  const float4 edge = connect(lowest, ends);
  const int2 range = find_planes(edge, connect(highest, ends), ends, size);

  // Ray k is k / (1 + k * bend) steps from the first, and a step changes from plane to plane.
  const float scale = direction / dot(view->divisor.xyz, (float3)(1.0f, at)), bend = scale * view->divisor.z;
  const float2 step = (float2)(view->q.z, view->p.z) * scale - (float2)(ray.q, ray.p) * bend;
  const float2 change = (float2)(view->slopeQ.z, view->slopeP.z) * scale - (float2)(ray.slopeQ, ray.slopeP) * bend;
  float steps[DEPTH];
#pragma unroll
  for (int k = 0; k < DEPTH; ++k)
    steps[k] = RAYS_DIVERGE ? follow(0.0f, 1.0f, bend, (float)k) : (float)k;

  // One plane always counts, because PoCL miscompiles a loop with barriers that may be skipped.
  const bool isMet = range.x <= range.y;
  int s = isMet ? range.x : run.x;
  const int lastPlane = isMet ? range.y : run.x;
  const long planeSize = (long)padded.x * padded.y;
  planes += (s + size.z / 2) * planeSize;
  float sums[DEPTH] = { 0.0f };
  Share pixels = { { 0.0f } };
  int2 corner = find_corner(edge, s);
  if (has_share())
    fetch(planes, padded, make_window(corner, 0, padded), pixels);
  do
  {
    local Texel * tile = tiles[s & 1];
    const float2 start =
      fma((float2)(ray.slopeQ, ray.slopeP), (float2)((float)s), (float2)(ray.q, ray.p)) - convert_float2(corner);
    corner = find_corner(edge, s + 1);
    planes += planeSize;
    if (has_share())
    {
      store(tile, pixels, 1.0f);
      if (s < lastPlane)
        fetch(planes, padded, make_window(corner, 0, padded), pixels);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (hasRays && isMet)
    {
#if UPRIGHT
      accumulate(tile, start, step, sums);
#else
      const float2 along = RAYS_DIVERGE ? step + (float)s * change : step;
#  pragma unroll
      for (int k = 0; k < DEPTH; ++k)
        sums[k] =
          add_sample(tile, fma(steps[k], along.x, start.x + 1.0f), fma(steps[k], along.y, start.y + 1.0f), sums[k]);
#endif
    }
  } while (++s <= lastPlane);

  if (!hasRays || !isMet)
    return;
#pragma unroll
  for (int k = 0; k < DEPTH; ++k)
    sums[k] *= weight * get_step_length(RAYS_DIVERGE ? get_ray(view, at.x, at.y + direction * (float)k) : ray, spacing);
  add_column(stack + ((long)view->divisor.w * detector.y + rays.pixel.y + rays.direction * rays.first) * detector.x +
               rays.pixel.x,
             (long)rays.direction * detector.x, rays.first, rays.end, sums);
}
