// The planes in which rays meet the volume, counted from the middle one.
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

// The first and last of the `whole` in which any ray between two others does. Each is (p, its slope, q, its slope).
int2 find_planes(float4 first, float4 last, float2 whole, int4 size)
{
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
