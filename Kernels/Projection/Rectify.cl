// Resamples each view through a homography, whose nine numbers take a pixel of `rectified` to one of `views`.

#define TAPS 6

// Lanczos's weights for the pixels from 2 before a position to 3 after it. They add up to 1.
void weigh_taps(float fraction, float * weights)
{
  fraction = clamp(fraction, 1e-6f, 1.0f - 1e-6f);
  // sin(pi x) is the same for all taps but for its sign, and sin(pi x / 3) moves on by 60 degrees.
  const float rising = sinpi(fraction / 3.0f), falling = sinpi((1.0f - fraction) / 3.0f), both = rising + falling;
  const float lobes[TAPS] = { falling, -both, rising, falling, -both, rising };
  float sum = 0.0f;
  for (int tap = 0; tap < TAPS; ++tap)
  {
    const float distance = fraction + (float)(2 - tap);
    weights[tap] = lobes[tap] / (distance * distance);
    sum += weights[tap];
  }
  const float scale = 1.0f / sum;
  for (int tap = 0; tap < TAPS; ++tap)
    weights[tap] *= scale;
}

// Narrows `range` to the x at which start + slope * x is not negative.
float2 keep_inside(float2 range, float start, float slope)
{
  if (slope > 0.0f)
    return (float2)(fmax(range.x, -start / slope), range.y);
  return slope < 0.0f ? (float2)(range.x, fmin(range.y, -start / slope)) : range;
}

kernel void rectify(global const float * views, int2 from, global const float * maps, global float * rectified, int2 to)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= to.x || y >= to.y)
    return;
  global const float * map = maps + 9 * get_global_id(2);
  const float3 step = (float3)(map[0], map[3], map[6]);
  const float3 start = (float3)(map[1], map[4], map[7]) * (float)y + (float3)(map[2], map[5], map[8]);

  // The part of this row that lies on the detector.
  const float2 last = convert_float2(from) - 0.5f;
  float2 range = (float2)(0.0f, (float)(to.x - 1));
  range = keep_inside(range, start.x + 0.5f * start.z, step.x + 0.5f * step.z);
  range = keep_inside(range, start.y + 0.5f * start.z, step.y + 0.5f * step.z);
  range = keep_inside(range, last.x * start.z - start.x, last.x * step.z - step.x);
  range = keep_inside(range, last.y * start.z - start.y, last.y * step.z - step.y);

  float sum = 0.0f;
  if (range.x <= range.y)
  {
    const float3 pixel = start + step * clamp((float)x, range.x, range.y);
    const float2 at = fmin(fmax(pixel.xy / pixel.z, (float2)(0.0f)), last - 0.5f), whole = floor(at);
    float across[TAPS], down[TAPS];
    weigh_taps(at.x - whole.x, across);
    weigh_taps(at.y - whole.y, down);
    views += get_global_id(2) * from.y * from.x;
    for (int row = 0; row < TAPS; ++row)
    {
      global const float * pixels = views + (size_t)clamp((int)whole.y + row - 2, 0, from.y - 1) * from.x;
      float ofRow = 0.0f;
      for (int column = 0; column < TAPS; ++column)
        ofRow += across[column] * pixels[clamp((int)whole.x + column - 2, 0, from.x - 1)];
      sum += down[row] * ofRow;
    }
  }
  rectified[(get_global_id(2) * to.y + y) * to.x + x] = sum;
}
