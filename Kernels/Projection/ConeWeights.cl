// Parker's share of a ray that leaves at the angle `fan` from the central one, `angle` into a scan of pi + 2 * excess.
float get_parker_weight(float angle, float fan, float excess)
{
  const float rise = angle / fmax(2.0f * (excess + fan), 1e-6f),
              fall = (M_PI_F + 2.0f * excess - angle) / fmax(2.0f * (excess - fan), 1e-6f);
  const float root = sinpi(0.5f * clamp(fmin(rise, fall), 0.0f, 1.0f));
  return root * root;
}

// Pixel (u, v) lies at its view's start + step * (u, v) from the central ray, in units of the detector's distance.
// `roll` is its cosine and sine. `angles` is null for a full turn.
kernel void weigh(global float * views,
                  int2 size,
                  global const float2 * starts,
                  float2 step,
                  float2 roll,
                  global const float * angles,
                  float excess,
                  float factor)
{
  const int u = get_global_id(0), v = get_global_id(1);
  if (u >= size.x || v >= size.y)
    return;
  const float2 at = starts[get_global_id(2)] + step * (float2)((float)u, (float)v);
  float weight = factor / sqrt(1.0f + at.x * at.x + at.y * at.y);
  if (angles != 0)
    weight *= get_parker_weight(angles[get_global_id(2)], atan(at.x * roll.x + at.y * roll.y), excess);
  views[(get_global_id(2) * size.y + v) * size.x + u] *= weight;
}
