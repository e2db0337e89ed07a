// Forward projection, added to the stack. Neighbouring work-items take SPAN rays that lie side by side along p, and go
// through the planes in step, so that they read neighbouring voxels.
#include "RayPlanes.cl"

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
                    float weight)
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
  const int2 range = find_planes(get_outer_ray(view, first), get_outer_ray(view, first + step * (float)(SPAN - 1)),
                                 (float2)((float)(-size.z / 2), (float)(size.z - 1 - size.z / 2)), size);
  const Ray ray = get_ray(view, at.x + step.x * LANE_NUMBERS, at.y + step.y * LANE_NUMBERS);

  const int2 padded = get_padded(size);
  const long planeSize = (long)padded.x * padded.y;
  global const float * plane = planes + (range.x + size.z / 2) * planeSize;
  const float2 highest = convert_float2(size.xy + PAD);
  float s = (float)range.x;
  floatN sum = 0.0f;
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
    *output += sums[lane];
}
