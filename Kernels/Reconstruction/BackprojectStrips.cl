// Backprojection without local memory: for CPUs, and for voxels so large that no tile would fit. The views are first
// turned into strips, one per detector column, so that a voxel column reads consecutive memory, LANES voxels at once.
// MARGIN zeros stand at both ends of each strip, and SIDE strips of zeros on both sides of a view.
#include "Backproject.cl"
#include "Upright.cl"
#include "Vector.cl"

#define INLINE static __attribute__((always_inline))
#define LANE_INDEX(lane) (float)(lane)

// Work-items are (LANES rows, column, view).
kernel void make_strips(
  global const float * views, int2 detector, int firstView, global float * strips, int stripLength)
{
  const int first = get_global_id(0) * LANES, u = (int)get_global_id(1) - SIDE;
  if (first >= stripLength || u >= detector.x + SIDE)
    return;
  global const float * view = views + (firstView + get_global_id(2)) * detector.x * detector.y;
  global float * strip = strips + (get_global_id(2) * (detector.x + 2 * SIDE) + u + SIDE) * stripLength;
  for (int index = first; index < first + LANES; ++index)
  {
    const int v = index - MARGIN;
    strip[index] = u >= 0 && u < detector.x && v >= 0 && v < detector.y ? view[v * detector.x + u] : 0.0f;
  }
}

// One view, from its pixel (0, 0).
typedef struct
{
  global const float * pixels;
  int stripLength;
  int2 size;
} Strips;

// Truncated, so that it stays below 1.
INLINE float fraction(long fixed)
{
  return (float)(int)((uint)fixed >> 8) * 0x1p-24f;
}

// The broken line through three values at -1, 0 and 1.
INLINE floatN interpolate(floatN before, floatN middle, floatN after, floatN offset)
{
  return middle + offset * (offset < 0.0f ? middle - before : after - middle);
}

#if UPRIGHT || LEANING
// Here ROWS counts the rows of LANES voxels. With LEANING those voxels move by less than one column, as under a small
// roll, so three strips hold them.
#  define PADDED_ROWS ((ROWS + LANES - 1) / LANES * LANES)

// LANES voxels of a column that starts `fv` below the top of `strip` and lies `fu` of the way to the next strip.
INLINE floatN resample(global const float * strip, int stripLength, float fu, float fv)
{
  float rows[PADDED_ROWS];
#  pragma unroll
  for (int j = 0; j < PADDED_ROWS; j += LANES)
    STORE(UPRIGHT ? (1.0f - fu) * LOAD(strip + j) + fu * LOAD(strip + stripLength + j) : LOAD(strip + j), rows + j);
#  define BEFORE(lane) rows[ROW_OF(lane)]
#  define MIDDLE(lane) rows[ROW_OF(lane) + 1]
#  define AFTER(lane) rows[ROW_OF(lane) + 2]
#  define OFFSET(lane) (PHASE(lane) - 1.0f)
  return interpolate(BUILD(float, BEFORE), BUILD(float, MIDDLE), BUILD(float, AFTER), BUILD(float, OFFSET) + fv);
}

INLINE void accumulate(Strips view, long u, long v, long uStep, long vStep, floatN * sums)
{
  const long lean = UPRIGHT ? 0 : uStep, lowest = min(lean, 0L) * (LANES - 1);
  const floatN offsets = BUILD(float, LANE_INDEX) * to_float(lean) - (to_float(lowest) + 1.0f);
  u += lowest;
#  pragma unroll
  for (int k = 0; k < DEPTH; k += LANES, u += LANES * lean, v += LANES * vStep)
  {
    const int column = whole_part(u), row = whole_part(v), next = view.stripLength;
    if ((uint)(column + SIDE) >= (uint)(view.size.x + SIDE) || (uint)(row + MARGIN) >= (uint)(view.size.y + MARGIN))
      continue;
    global const float * left = view.pixels + (column * next + row);
    const float fu = fraction(u), fv = fraction(v);
    if (UPRIGHT)
      sums[k / LANES] += resample(left, next, fu, fv);
    else if (fu + fabs(to_float(lean)) * (LANES - 1) < 1.0f)
      sums[k / LANES] += mix(resample(left, 0, 0.0f, fv), resample(left + next, 0, 0.0f, fv), offsets + (fu + 1.0f));
    else
      sums[k / LANES] += interpolate(resample(left, 0, 0.0f, fv), resample(left + next, 0, 0.0f, fv),
                                     resample(left + 2 * next, 0, 0.0f, fv), offsets + fu);
  }
}
#else
INLINE void accumulate(Strips view, long u, long v, long uStep, long vStep, floatN * sums)
{
#  pragma unroll
  for (int k = 0; k < DEPTH; k += LANES, u += LANES * uStep, v += LANES * vStep)
  {
    const floatN du = fraction(u) + BUILD(float, LANE_INDEX) * to_float(uStep);
    const floatN dv = fraction(v) + BUILD(float, LANE_INDEX) * to_float(vStep);
    const floatN wholeU = floor(du), wholeV = floor(dv);
    // Oclgrind misreads scalar limits here.
    const intN column = clamp(whole_part(u) + CONVERT(int, wholeU), (intN)(-2), (intN)(view.size.x));
    const intN row = clamp(whole_part(v) + CONVERT(int, wholeV), (intN)(-2), (intN)(view.size.y));
    int offsets[LANES];
    STORE(column * view.stripLength + row, offsets);
#  define UPPER_LEFT(lane) (view.pixels + offsets[lane])[0]
#  define LOWER_LEFT(lane) (view.pixels + offsets[lane])[1]
#  define UPPER_RIGHT(lane) (view.pixels + view.stripLength + offsets[lane])[0]
#  define LOWER_RIGHT(lane) (view.pixels + view.stripLength + offsets[lane])[1]
    const floatN upper = mix(BUILD(float, UPPER_LEFT), BUILD(float, UPPER_RIGHT), du - wholeU);
    const floatN lower = mix(BUILD(float, LOWER_LEFT), BUILD(float, LOWER_RIGHT), du - wholeU);
    sums[k / LANES] += mix(upper, lower, dv - wholeV);
  }
}
#endif

// A work-item takes SPAN columns along x, so that it updates whole cache lines of the volume.
kernel void backproject(global const float * restrict strips,
                        int2 detector,
                        int stripLength,
                        global const ViewMatrix * restrict matrices,
                        int firstView,
                        int viewCount,
                        global float * restrict volume,
                        int4 size,
                        long firstSlice,
                        long sliceStride)
{
  const int3 first = (int3)(get_global_id(0) * SPAN, get_global_id(1), get_global_id(2) * DEPTH);
  if (first.x >= size.x || first.y >= size.y)
    return;
  const int span = min(SPAN, size.x - first.x);
  float columns[SPAN][DEPTH];
  for (int x = 0; x < span; ++x)
  {
    const int3 voxel = first + (int3)(x, 0, 0);
    floatN sums[DEPTH / LANES] = { 0.0f };
    Strips view = { strips + SIDE * stripLength + MARGIN, stripLength, detector };
    for (int index = firstView; index < firstView + viewCount;
         ++index, view.pixels += (detector.x + 2 * SIDE) * stripLength)
    {
      global const ViewMatrix * matrix = matrices + index;
      accumulate(view, project(matrix->u, voxel), project(matrix->v, voxel), matrix->u.z, matrix->v.z, sums);
    }
#pragma unroll
    for (int k = 0; k < DEPTH; k += LANES)
      STORE(sums[k / LANES], columns[x] + k);
  }
  for (int k = 0; k < min(DEPTH, size.z - first.z); ++k)
  {
    global float * row = volume + firstSlice + (first.z + k) * sliceStride + (long)first.y * size.x + first.x;
    for (int x = 0; x < span; ++x)
      row[x] += columns[x][k];
  }
}
