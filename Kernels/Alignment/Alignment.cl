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

// The rows of a pose's matrix for the view at angle 0. The column and row count from the centre, which is their w.
typedef struct
{
  float4 column;
  float4 row;
  float4 depth;
  // The cosine, tangent and secant of the tilt, and 1 over the distance of a source.
  float4 source;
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
// each view's cosine, sine and weight. Trial i has its points from i * pointStride on.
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
  float slope = 0.0f, curvature = 0.0f;
  for (int view = 0; view < viewCount; ++view, views += (size_t)size.x * size.y)
  {
    const float4 turn = turns[view];
    const float a = point.x * turn.x - point.y * turn.y, t = point.x * turn.y + point.y * turn.x;
    float u = a * trial.column.x + t * trial.column.y + point.z * trial.column.z;
    float v = a * trial.row.x + t * trial.row.y + point.z * trial.row.z, weight = turn.z;
    float2 step = reach * (float2)(trial.column.x, trial.row.x);
#ifdef CONE
    // The magnification over the distance from the source makes the slope a derivative round the cone again.
    const float magnification = 1.0f / (1.0f + a * trial.depth.x + t * trial.depth.y + point.z * trial.depth.z);
    u *= magnification;
    v *= magnification;
    step -= reach * trial.depth.x * (float2)(u, v);
    const float3 at = trial.source.w * (float3)(a, t, point.z);
    const float z = at.z * trial.source.z, w = at.y * trial.source.x + at.z * trial.source.y;
    weight *= magnification * rsqrt(1.0f - 2.0f * w + at.x * at.x + at.y * at.y + z * z);
#endif
    u += trial.column.w;
    v += trial.row.w;
    const float left = sample(views, size, u - step.x, v - step.y), right = sample(views, size, u + step.x, v + step.y);
    slope += weight * (right - left);
    curvature += weight * (right + left - 2.0f * sample(views, size, u, v));
  }
  squares[trialIndex * pointCount + pointIndex] = (float2)(slope * slope, curvature * curvature);
}
