// The exact adjoint of Project.cl: each voxel gathers from the COLUMNS x ROWS rays that can reach it. With UPRIGHT the
// beam is parallel and q is the same down each detector column.
//
// Views are laid out as strips: column by column, with SIDE strips of zeros on each side and MARGIN zeros at each
// end.
#include "Rays.cl"

#define SIDE (COLUMNS + 1)

int2 get_strips_size(int2 detector)
{
  return detector + (int2)(2 * SIDE, 2 * MARGIN);
}

kernel void make_strips(global const float * restrict stack,
                        int2 detector,
                        global const View * restrict views,
                        int firstView,
                        float4 spacing,
                        float2 shift,
                        float weight,
                        global float * restrict strips)
{
  const int2 size = get_strips_size(detector);
  const int u = get_global_id(1) - SIDE, v = get_global_id(0) - MARGIN;
  if (u + SIDE >= size.x || v + MARGIN >= size.y)
    return;
  global const View * view = views + firstView + get_global_id(2);
  float lengths[LANES];
  STORE(get_step_length(get_ray(view, (float)(u - detector.x / 2) + shift.x, (float)(v - detector.y / 2) + shift.y),
                        spacing),
        lengths);
  const bool isInside = u >= 0 && u < detector.x && v >= 0 && v < detector.y;
  strips[(get_global_id(2) * size.x + u + SIDE) * size.y + v + MARGIN] =
    isInside ? weight * lengths[0] * stack[((long)view->divisor.w * detector.y + v) * detector.x + u] : 0.0f;
}

floatN hat(floatN distance)
{
  // GPUs clamp to this range for free.
  return clamp(1.0f - fabs(distance), 0.0f, 1.0f);
}

// `origin` is the place in the strips of the pixel that rays are counted from.
#if UPRIGHT
void add_view(global const float * restrict strips,
              int2 size,
              float2 origin,
              global const View * restrict view,
              float4 voxel,
              floatN * sums)
{
  const float4 toU = view->toU, toV = view->toV, p = view->p, slopeP = view->slopeP;
  const float columnStep = view->q.y, rowStep = fabs(p.z);
  // How the row of a voxel on a ray moves with its p, and with the ray's column.
  const float rowsPerP = toV.x, rowsPerColumn = -p.y * rowsPerP;
  const float u = toU.y * voxel.y + toU.z * voxel.z + toU.w;
  const float v = (voxel.x - p.x - slopeP.x * voxel.z) * rowsPerP + (origin.y + 1.0f - 0.5f * ROWS);
  const float first = floor(u + (origin.x + 1.0f - 0.5f * COLUMNS));
  if (!(first >= 0.0f && first <= (float)(size.x - COLUMNS)))
    return;
#  pragma unroll
  for (int column = 0; column < COLUMNS; ++column)
  {
    const float ownU = first + (float)column - origin.x;
    const float share = fmax(1.0f - fabs((ownU - u) * columnStep), 0.0f);
    // A run that is moved here lies wholly in the margin, before and after.
    const float start = fmin(fmax(v + ownU * rowsPerColumn, (float)(MARGIN / 2)), (float)(size.y - MARGIN / 2));
    global const float * strip = strips + ((uint)first + column) * (uint)size.y;
#  pragma unroll
    for (int run = 0; run < RUNS; ++run)
    {
      floatN fraction, sum = 0.0f;
      const uintN top = split(start + ((float)(run * STRIDE) + LANE_NUMBERS) * rowsPerP, &fraction);
#  pragma unroll
      for (int row = 0; row < ROWS; ++row)
      {
        const float rowsBelow = (float)row + 1.0f - 0.5f * ROWS;
        const floatN weight =
          ROWS != 2 ? hat((rowsBelow - fraction) * rowStep)
                    : clamp(row == 0 ? 1.0f - fraction * rowStep : (1.0f - rowStep) + fraction * rowStep, 0.0f, 1.0f);
        sum += weight * gather(strip + row, top);
      }
      sums[run] += share * sum;
    }
  }
}
#else
// 1 / (1 + excess). Its series is as exact for all rays that reach a voxel, unless the source IS_CLOSE.
floatN shrink(floatN excess)
{
  return !CONE ? 1.0f : IS_CLOSE ? 1.0f / (1.0f + excess) : 1.0f + excess * (excess - 1.0f);
}

void add_view(global const float * restrict strips,
              int2 size,
              float2 origin,
              global const View * restrict view,
              float4 voxel,
              floatN * sums)
{
  const float4 divisor = view->divisor;
  const float2 inPlaneP = view->p.yz + voxel.z * view->slopeP.yz;
  const float2 inPlaneQ = view->q.yz + voxel.z * view->slopeQ.yz - voxel.y * divisor.yz;
#  pragma unroll
  for (int run = 0; run < RUNS; ++run)
  {
    const floatN p = voxel.x + (float)(run * STRIDE) + LANE_NUMBERS;
#  define OF_VOXEL(row) (view->row.x * p + (view->row.y * voxel.y + view->row.z * voxel.z + view->row.w))
    const floatN toPixel = CONE ? invert(OF_VOXEL(toDepth)) : 1.0f;
    const floatN u = OF_VOXEL(toU) * toPixel, v = FLAT ? 0.0f : OF_VOXEL(toV) * toPixel;
    const floatN left = floor(limit(u + (origin.x + 1.0f - 0.5f * COLUMNS), 0.0f, (float)(size.x - COLUMNS)));
    const floatN top = FLAT ? 0.0f : floor(limit(v + (origin.y + 1.0f - 0.5f * ROWS), 0.0f, (float)(size.y - ROWS)));
    const uintN corner = CONVERT(uint, left) * (uint)size.y + CONVERT(uint, top);

    // The ray of the pixel at (du, dv) from the voxel's own misses it by a linear form of those, over the divisor.
    const floatN scale = CONE ? invert(divisor.x + divisor.y * u + divisor.z * v) : 1.0f;
    const floatN du = (left - origin.x) - u, dv = FLAT ? 0.0f : (top - origin.y) - v;
#  define AT_TAP(perColumn, perRow)                                                                                    \
    (((perColumn)*scale * du + (perRow)*scale * dv) + (perColumn)*scale * (float)column + (perRow)*scale * (float)row)
#  pragma unroll
    for (int column = 0; column < COLUMNS; ++column)
#  pragma unroll
      for (int row = 0; row < ROWS; ++row)
      {
        const floatN factor = shrink(AT_TAP(divisor.y, divisor.z));
        const floatN missP = AT_TAP(inPlaneP.x - p * divisor.y, inPlaneP.y - p * divisor.z);
        const floatN weight = hat(missP * factor) * (FLAT ? 1.0f : hat(AT_TAP(inPlaneQ.x, inPlaneQ.y) * factor));
        sums[run] += weight * gather(strips + column * size.y + row, corner);
      }
  }
}
#endif

// A work-item takes RUNS vectors of voxels along p, STRIDE apart, and its neighbours those between.
kernel void gather_rays(global const float * restrict strips,
                        int2 detector,
                        global const View * restrict views,
                        int firstView,
                        int viewCount,
                        float2 shift,
                        global float * restrict planes,
                        int4 size)
{
  const int lane = get_global_id(0) * LANES;
  const int p = lane / STRIDE * STRIDE * RUNS + lane % STRIDE, q = get_global_id(1), s = get_global_id(2);
  if (p >= size.x || q >= size.y || s >= size.z)
    return;
  const int2 stripsSize = get_strips_size(detector), padded = get_padded(size);
  const float2 origin = convert_float2(detector / 2 + (int2)(SIDE, MARGIN)) - shift;
  const float4 voxel = (float4)((float)(p + PAD), (float)(q + PAD_Q), (float)(s - size.z / 2), 1.0f);
  floatN sums[RUNS];
#pragma unroll
  for (int run = 0; run < RUNS; ++run)
    sums[run] = 0.0f;
  for (int view = 0; view < viewCount; ++view, strips += (long)stripsSize.x * stripsSize.y)
    add_view(strips, stripsSize, origin, views + firstView + view, voxel, sums);

  global float * row = planes + ((long)s * padded.y + q + PAD_Q) * padded.x + PAD;
#pragma unroll
  for (int run = 0; run < RUNS; ++run)
  {
    float values[LANES];
    STORE(sums[run], values);
    for (int index = 0, at = p + run * STRIDE; index < LANES && at < size.x; ++index, ++at)
      row[at] += values[index];
  }
}
