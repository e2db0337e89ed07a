// The exact adjoint of Project.cl: each voxel gathers from the rays that reach it, on up to COLUMNS columns and ROWS
// rows of each. With UPRIGHT the beam is parallel and q is the same down each detector column.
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

floatN hat(floatN distance, floatN factor)
{
  // GPUs clamp to this range for free.
  return clamp(1.0f - fabs(distance) * factor, 0.0f, 1.0f);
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
          ROWS != 2 ? hat(rowsBelow - fraction, rowStep)
                    : clamp(row == 0 ? 1.0f - fraction * rowStep : (1.0f - rowStep) + fraction * rowStep, 0.0f, 1.0f);
        sum += weight * gather(strip + row, top);
      }
      sums[run] += share * sum;
    }
  }
}
#else
// Many taps, or taps of many lanes, would take long to compile.
#  if RUNS > 1
#    define UNROLL_TAPS _Pragma("unroll")
#  else
#    define UNROLL_TAPS _Pragma("unroll 1")
#  endif

// How much further than to first order a ray can be, and still reach a voxel.
#  define DOUBT (!CONE ? 1.0f : IS_CLOSE ? 2.0f : 1.006f)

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
    // The ray of the pixel at (du, dv) from the voxel's own misses it by a linear form of those, over the divisor.
    const floatN scale = CONE ? invert(divisor.x + divisor.y * u + divisor.z * v) : 1.0f;
    const floatN perColumnP = (inPlaneP.x - (CONE ? p * divisor.y : 0.0f)) * scale,
                 perRowP = (inPlaneP.y - (CONE ? p * divisor.z : 0.0f)) * scale;
    // On each column, rows count from the one that misses by nothing along p.
    const floatN rowsPerP = FLAT ? 0.0f : invert(perRowP), skew = -perColumnP * rowsPerP;
    const floatN perColumnQ = (inPlaneQ.x + inPlaneQ.y * skew) * scale, perRowQ = inPlaneQ.y * scale;
    const floatN perColumnExcess = (divisor.y + divisor.z * skew) * scale, perRowExcess = divisor.z * scale;
    const floatN rowReach = CONE ? fmin(fabs(rowsPerP) * DOUBT, 0.5f * ROWS) : fabs(rowsPerP);
#  define COLUMNS_PER(axis) fabs(view->toU.axis - (CONE ? u * view->toDepth.axis : 0.0f))
    const floatN columnReach =
      fmin((COLUMNS_PER(x) + (FLAT ? 0.0f : COLUMNS_PER(y))) * toPixel * DOUBT, 0.5f * COLUMNS);

    floatN across;
    const uintN left = split(limit(u - columnReach + (origin.x + 1.0f), 1.0f, (float)(size.x - COLUMNS)), &across);
    UNROLL_TAPS for (int column = 0; column < COLUMNS; ++column)
    {
      if (column > 1 && ALL(columnReach < 0.5f * (float)column + 1e-6f))
        break;
      const floatN du = (float)(column + 1) - (across + columnReach);
      if (FLAT)
      {
        sums[run] += hat(du * perColumnP, shrink(du * perColumnExcess)) * gather(strips + column, left);
        continue;
      }
      floatN down;
      const uintN top =
        split(limit(du * skew + (v - rowReach + (origin.y + 1.0f)), 1.0f, (float)(size.y - ROWS)), &down);
      const uintN offset = (left + (uint)column) * (uint)size.y + top;
      UNROLL_TAPS for (int row = 0; row < ROWS; ++row)
      {
        if (row > 1 && ALL(rowReach < 0.5f * (float)row + 1e-6f))
          break;
        const floatN dv = ((float)(row + 1) - rowReach) - down,
                     factor = shrink(du * perColumnExcess + dv * perRowExcess);
        sums[run] +=
          hat(dv, fabs(perRowP) * factor) * hat(du * perColumnQ + dv * perRowQ, factor) * gather(strips + row, offset);
      }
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
