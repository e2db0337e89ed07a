// Forward projection. Neighbouring work-items take SPAN rays that lie side by side along p, and go through the planes
// in step, so that they read neighbouring voxels.
#include "Rays.cl"

// The planes within `range` in which base + slope * s is positive.
float2 find_positive(float base, float slope, float2 range)
{
  const float root = -base / slope;
  const bool atFirst = base + slope * range.x > 0.0f, atLast = base + slope * range.y > 0.0f;
  return !atFirst && !atLast ? (float2)(INFINITY, -INFINITY)
                             : (float2)(atFirst ? range.x : root, atLast ? range.y : root);
}

// The planes in which any ray between two others is above `edge`, or with a sign of -1 below it. Each is (base, slope).
float2 find_beyond(float2 first, float2 last, float edge, float sign, float2 range)
{
  const float2 one = find_positive(sign * (first.x - edge), sign * first.y, range),
               other = find_positive(sign * (last.x - edge), sign * last.y, range);
  return (float2)(fmax(range.x, fmin(one.x, other.x)), fmin(range.y, fmax(one.y, other.y)));
}

float4 get_outer_ray(global const View * view, float2 pixel)
{
  const Ray ray = get_ray(view, pixel.x, pixel.y);
  float values[4][LANES];
  STORE(ray.p, values[0]);
  STORE(ray.slopeP, values[1]);
  STORE(ray.q, values[2]);
  STORE(ray.slopeQ, values[3]);
  return (float4)(values[0][0], values[1][0], values[2][0], values[3][0]);
}

// The first and last plane, counted from the middle one, in which any ray from one pixel to another meets the volume.
int2 find_planes(global const View * view, float2 from, float2 to, int4 size)
{
  const float4 first = get_outer_ray(view, from), last = get_outer_ray(view, to);
  const float2 whole = (float2)((float)(-size.z / 2), (float)(size.z - 1 - size.z / 2));
  float2 range = whole;
  for (int side = 0; side < (FLAT ? 2 : 4); ++side)
  {
    const float edge = (float)(side % 2 == 0 ? PAD - 1 : PAD + (side < 2 ? size.x : size.y));
    const float2 beyond = find_beyond(side < 2 ? first.xy : first.zw, side < 2 ? last.xy : last.zw, edge,
                                      side % 2 == 0 ? 1.0f : -1.0f, whole);
    range = (float2)(fmax(range.x, beyond.x), fmin(range.y, beyond.y));
  }
  return range.x <= range.y ? (int2)((int)floor(range.x), (int)ceil(range.y)) : (int2)(1, 0);
}

// Work-groups are (view, columns, rows), so that those that run together find their voxels in the cache. With FLAT they
// are (columns, views). `shift` moves each ray within its pixel.
kernel void project(global const float * restrict planes,
                    int4 size,
                    float4 spacing,
                    global const View * restrict views,
                    int firstView,
                    int viewCount,
                    global float * restrict stack,
                    int2 detector,
                    float2 shift,
                    float weight,
                    int adds)
{
#if FLAT
  const int index = get_global_id(1), across = get_global_id(0) * LANES;
  const int2 pixel = (int2)(across, 0), along = (int2)(1, 0);
#else
  const int index = get_group_id(0), across = (get_global_id(2) * get_local_size(0) + get_local_id(0)) * LANES;
  const int2 pixel = (int2)(get_global_id(1), across), along = (int2)(0, 1);
#endif
  if (index >= viewCount || pixel.x >= detector.x || pixel.y >= detector.y)
    return;
  global const View * view = views + firstView + index;
  const float2 at = convert_float2(pixel - detector / 2) + shift, step = convert_float2(along);
  const float2 first = at - step * (float)(across % SPAN);
  const int2 range = find_planes(view, first, first + step * (float)(SPAN - 1), size);
  const Ray ray = get_ray(view, at.x + step.x * LANE_NUMBERS, at.y + step.y * LANE_NUMBERS);

  const int2 padded = get_padded(size);
  const long planeSize = (long)padded.x * padded.y;
  global const float * plane = planes + (range.x + size.z / 2) * planeSize;
  const float2 highest = convert_float2(size.xy + PAD);
  float s = (float)range.x;
  floatN sum = 0.0f;
#pragma unroll 4
  for (int count = range.y - range.x; count >= 0; --count, s += 1.0f, plane += planeSize)
  {
    floatN inP;
    const uintN column = split(limit(ray.p + s * ray.slopeP, PAD - 1, highest.x), &inP);
#if FLAT
    sum += gather_between(plane, column, inP);
#else
    floatN inQ;
    const uintN offset = split(limit(ray.q + s * ray.slopeQ, PAD - 1, highest.y), &inQ) * (uint)padded.x + column;
    const floatN near = gather_between(plane, offset, inP);
    sum += near + inQ * (gather_between(plane, offset + (uint)padded.x, inP) - near);
#endif
  }

  float sums[LANES];
  STORE(sum * weight * get_step_length(ray, spacing), sums);
  global float * output = stack + ((long)view->divisor.w * detector.y + pixel.y) * detector.x + pixel.x;
  for (int lane = 0; lane < LANES && across + lane < (FLAT ? detector.x : detector.y);
       ++lane, output += FLAT ? 1 : detector.x)
    *output = sums[lane] + (adds ? *output : 0.0f);
}
