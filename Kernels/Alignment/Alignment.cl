// Measures how well a stack of views agrees with trial geometries.

// The sum of `count` views with a weight each.
kernel void combine(
  global const float * views, ulong frameSize, global const float * weights, int count, global float * sums, int slot)
{
  const size_t pixel = get_global_id(0);
  if (pixel >= frameSize)
    return;
  float sum = 0.0f;
  for (int view = 0; view < count; ++view)
    if (weights[view] != 0.0f)
      sum += weights[view] * views[view * frameSize + pixel];
  sums[slot * frameSize + pixel] = sum;
}

kernel void subtract_frame(global float * views, ulong frameSize, global const float * frame)
{
  if (get_global_id(0) < frameSize)
    views[get_global_id(1) * frameSize + get_global_id(0)] -= frame[get_global_id(0)];
}

// A point (a, b) of the geometry's definition lies at center + a * alongA + b * alongB.
typedef struct
{
  float2 center;
  float2 alongA;
  float2 alongB;
  float sinTilt;
  // 1 over the distance from the source to the axis.
  float nearness;
} Trial;

float sample(global const float * view, int2 size, float u, float v)
{
  u = fmin(fmax(u, 0.0f), (float)size.x - 1.001f);
  v = fmin(fmax(v, 0.0f), (float)(size.y - 1));
  const int column = (int)u, row = (int)v;
  global const float * upper = view + row * size.x + column;
  global const float * lower = upper + (row + 1 < size.y ? size.x : 0);
  const float across = u - (float)column;
  const float top = upper[0] + across * (upper[1] - upper[0]), bottom = lower[0] + across * (lower[1] - lower[0]);
  return top + (v - (float)row) * (bottom - top);
}

// Backprojects the slope and the curvature along a to one point for one trial, and stores their squares. `turns` has
// each view's cosine, sine and weight. A point's z is already times the cosine of the tilt. Trial i has its points from
// i * pointStride on.
kernel void backproject_differences(global const float * views,
                                    int2 size,
                                    global const float4 * turns,
                                    int viewCount,
                                    global const Trial * trials,
                                    int trialCount,
                                    global const float4 * points,
                                    int pointCount,
                                    int pointStride,
                                    float reach,
                                    global float2 * squares)
{
  // Neighbours share a point, so that similar trials read the same pixels.
  const int trialIndex = get_global_id(0) % trialCount, pointIndex = get_global_id(0) / trialCount;
  if (pointIndex >= pointCount)
    return;
  const Trial trial = trials[trialIndex];
  const float4 point = points[trialIndex * pointStride + pointIndex];
  const float2 step = reach * trial.alongA;
  float slope = 0.0f, curvature = 0.0f;
  for (int view = 0; view < viewCount; ++view, views += (size_t)size.x * size.y)
  {
    const float4 turn = turns[view];
    const float t = point.x * turn.y + point.y * turn.x;
    float a = point.x * turn.x - point.y * turn.y, b = point.z - t * trial.sinTilt, weight = turn.z;
#ifdef CONE
    // The magnification over the distance from the source makes the slope a derivative round the cone again.
    const float cosTilt = sqrt(1.0f - trial.sinTilt * trial.sinTilt);
    const float magnification = 1.0f / (1.0f - trial.nearness * (t * cosTilt + point.z * trial.sinTilt / cosTilt));
    a *= magnification;
    b *= magnification;
    weight *= magnification * magnification * rsqrt(1.0f + trial.nearness * trial.nearness * (a * a + b * b));
#endif
    const float u = trial.center.x + a * trial.alongA.x + b * trial.alongB.x,
                v = trial.center.y + a * trial.alongA.y + b * trial.alongB.y;
    const float left = sample(views, size, u - step.x, v - step.y), right = sample(views, size, u + step.x, v + step.y);
    slope += weight * (right - left);
    curvature += weight * (right + left - 2.0f * sample(views, size, u, v));
  }
  squares[trialIndex * pointCount + pointIndex] = (float2)(slope * slope, curvature * curvature);
}
