// The steps of the solvers between their projections. Each kernel runs over `count` elements. A mask may be null.

#define FOR_ONE(index)                                                                                                 \
  const size_t index = get_global_id(0);                                                                               \
  if (index >= count)                                                                                                  \
  return

bool is_open(global const float * mask, size_t index)
{
  return mask == 0 || mask[index] != 0.0f;
}

// 1 where the mask is open, and else 0.
kernel void indicate(ulong count, global float * values, global const float * mask)
{
  FOR_ONE(i);
  values[i] = is_open(mask, i) ? 1.0f : 0.0f;
}

// Turns each ray's length through the open voxels into its weight: 1 over that, or 0 for a ray that is not used.
kernel void weigh_rays(ulong count,
                       global float * lengths,
                       global const float * sinogram,
                       global const float * mask,
                       ulong first,
                       float shortest)
{
  FOR_ONE(i);
  lengths[i] =
    lengths[i] > shortest && isfinite(sinogram[first + i]) && is_open(mask, first + i) ? 1.0f / lengths[i] : 0.0f;
}

// Turns projections into what they lack. A ray that is not used has none, whatever it holds.
kernel void subtract_from_data(ulong count,
                               global float * projected,
                               global const float * sinogram,
                               ulong first,
                               float factor,
                               global const float * weights)
{
  FOR_ONE(i);
  projected[i] = weights[i] > 0.0f ? factor * sinogram[first + i] - projected[i] : 0.0f;
}

kernel void multiply(ulong count, global float * values, global const float * factors)
{
  FOR_ONE(i);
  values[i] *= factors[i];
}

kernel void scale_by_ratio(ulong count, global float * values, global const float * parts, global const float * wholes)
{
  FOR_ONE(i);
  if (wholes[i] > 0.0f)
    values[i] *= parts[i] / wholes[i];
}

kernel void keep_open(ulong count, global float * values, global const float * mask)
{
  FOR_ONE(i);
  values[i] = is_open(mask, i) ? values[i] : 0.0f;
}

// result = a * first + b * second
kernel void axpby(
  ulong count, global float * result, float a, global const float * first, float b, global const float * second)
{
  FOR_ONE(i);
  result[i] = a * first[i] + b * second[i];
}

// Moves each open voxel by its backprojected residual over its backprojected rays, and keeps it within bounds.
kernel void relax(ulong count,
                  global float * volume,
                  global const float * update,
                  global const float * coverage,
                  global const float * mask,
                  float2 bounds)
{
  FOR_ONE(i);
  if (is_open(mask, i))
    volume[i] = clamp(volume[i] + (coverage[i] > 1e-6f ? update[i] / coverage[i] : 0.0f), bounds.x, bounds.y);
}

// Each of `items` work-items stores the sum of its products and the largest of its first factors. It takes vectors of
// RUN elements, `items` vectors apart.
kernel void reduce(
  ulong count, global const float * first, global const float * second, ulong items, global float2 * results)
{
  if (get_global_id(0) >= items)
    return;
  float sum = 0.0f, lost = 0.0f, largest = -INFINITY;
  for (ulong start = get_global_id(0) * RUN; start < count; start += items * RUN)
  {
    float part = 0.0f;
    for (ulong i = start; i < min(start + RUN, count); ++i)
    {
      part += first[i] * second[i];
      largest = fmax(largest, first[i]);
    }
    // Kahan's sum, since a work-item may add millions.
    const float term = part - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  results[get_global_id(0)] = (float2)(sum, largest);
}

// Copies the part of a grid that starts at `start` in `source`, continuing that by its edges.
kernel void reframe(global const float * source, int4 sourceSize, int4 start, global float * target, int4 size)
{
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= size.x || y >= size.y || z >= size.z)
    return;
  const int4 from = max(min(start + (int4)(x, y, z, 0), sourceSize - 1), (int4)0);
  target[((long)z * size.y + y) * size.x + x] = source[((long)from.z * sourceSize.y + from.y) * sourceSize.x + from.x];
}

// Turns each ray's length through the volume into 1 if it passes outside, or at the detector's left or right edge, and
// else into 0. `data` gets the values of the rays that are used.
kernel void mark_outer_rays(ulong count,
                            global float * lengths,
                            global const float * sinogram,
                            global const float * mask,
                            int width,
                            global float * data)
{
  FOR_ONE(i);
  const bool isUsed = isfinite(sinogram[i]) && is_open(mask, i);
  lengths[i] = isUsed && (lengths[i] == 0.0f || i % width == 0 || i % width == width - 1) ? 1.0f : 0.0f;
  data[i] = isUsed ? sinogram[i] : 0.0f;
}
