// The weights of an offset axis. `axes` has its column in the first row of each view, and opposite views overlap up to
// `reach` columns from it.

// Each row's mean over the overlap, with a window that is even about the axis.
kernel void measure_levels(global const float * views,
                           int width,
                           ulong rows,
                           int height,
                           global const float * axes,
                           float reach,
                           global float * levels)
{
  if (get_global_id(0) >= rows)
    return;
  views += get_global_id(0) * width;
  const float axis = axes[get_global_id(0) / height];
  float sum = 0.0f, total = 0.0f;
  for (int u = max((int)(axis - reach), 0); u <= min((int)(axis + reach), width - 1); ++u)
  {
    const float share = ((float)u - axis) / reach, root = fmax(1.0f - share * share, 0.0f);
    sum += root * root * views[u];
    total += root * root;
  }
  levels[get_global_id(0)] = total > 0.0f ? sum / total : 0.0f;
}

float rise_smoothly(float share)
{
  const float root = sinpi(0.5f * clamp(share, 0.0f, 1.0f));
  return root * root;
}

// The weight rises by 1 from each end of the overlap, over `rise` columns. It applies to what a row has above its
// level, if there are `levels`: the ramp drops a constant, but would turn a weighted one into a ring.
kernel void weigh(global const float * views,
                  int width,
                  global const float * levels,
                  global float * weighted,
                  int2 size,
                  int firstColumn,
                  global const float * axes,
                  float slant,
                  float side,
                  float reach,
                  float rise)
{
  const int x = get_global_id(0), v = get_global_id(1);
  if (x >= size.x || v >= size.y)
    return;
  const size_t row = get_global_id(2) * size.y + v;
  const float a = side * ((float)(x + firstColumn) - axes[get_global_id(2)] + slant * (float)v);
  const float weight = 1.0f + rise_smoothly((reach + a) / rise) - rise_smoothly((reach - a) / rise);
  const float level = levels != 0 ? levels[row] : 0.0f;
  weighted[row * size.x + x] = level + weight * (views[row * width + clamp(x + firstColumn, 0, width - 1)] - level);
}
