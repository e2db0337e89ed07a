// For each row of each slice, the sum of the gradient's length and of its square, and the number of voxels in those
// sums. Voxel (x, y) counts if its distance from the axis is within `ring`. `place` is the origin and the spacing.
kernel void sum_gradients(global const float * slices, int2 size, float4 place, float2 ring, global float4 * sums)
{
  const int y = get_global_id(0);
  if (y >= size.y)
    return;
  float4 sum = 0.0f;
  global const float * row = slices + (get_global_id(1) * size.y + y) * size.x;
  global const float *above = row - (y > 0 ? size.x : 0), *below = row + (y + 1 < size.y ? size.x : 0);
  for (int x = 1; x + 1 < size.x; ++x)
  {
    const float2 position = place.xy + place.zw * (float2)((float)x, (float)y);
    const float squaredRadius = position.x * position.x + position.y * position.y;
    if (squaredRadius < ring.x * ring.x || squaredRadius > ring.y * ring.y)
      continue;
    // Sobel's weights, which damp the noise.
    const float alongX = above[x + 1] - above[x - 1] + 2.0f * (row[x + 1] - row[x - 1]) + below[x + 1] - below[x - 1];
    const float alongY = below[x - 1] - above[x - 1] + 2.0f * (below[x] - above[x]) + below[x + 1] - above[x + 1];
    const float square = (alongX * alongX + alongY * alongY) / 64.0f;
    sum += (float4)(sqrt(square), square, 1.0f, 0.0f);
  }
  sums[get_global_id(1) * size.y + y] = sum;
}

// The second derivative of each view along its own direction, from the weights of uu, uv and vv.
kernel void differentiate_twice(global const float * views,
                                int4 size,
                                global const float4 * weights,
                                global float * result)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y)
    return;
  const size_t pixel = (get_global_id(2) * size.y + y) * size.x + x;
  global const float * own = views + pixel;
  const float4 weight = weights[get_global_id(2)];
  const int down = size.x;
  // Smoothing has bent the outermost pixels.
  result[pixel] = x < 2 || y < 2 || x + 2 >= size.x || y + 2 >= size.y
                    ? 0.0f
                    : weight.x * (own[1] + own[-1] - 2.0f * own[0]) +
                        weight.z * (own[down] + own[-down] - 2.0f * own[0]) +
                        weight.y * (own[down + 1] + own[-down - 1] - own[down - 1] - own[1 - down]);
}

// For each square of `side` voxels in each slice, the root of the mean squared gradient within the slice. The volume
// has one more voxel than the squares on each side.
kernel void measure_focus(global const float * volume, int squares, int side, global float * focus)
{
  const int width = squares * side + 2;
  if (get_global_id(0) >= squares || get_global_id(1) >= squares)
    return;
  volume += (get_global_id(2) * width + get_global_id(1) * side + 1) * width + get_global_id(0) * side + 1;
  float sum = 0.0f;
  for (int y = 0; y < side; ++y, volume += width)
    for (int x = 0; x < side; ++x)
    {
      const float alongX = volume[x + 1] - volume[x - 1], alongY = volume[x + width] - volume[x - width];
      sum += alongX * alongX + alongY * alongY;
    }
  focus[(get_global_id(1) * squares + get_global_id(0)) * get_global_size(2) + get_global_id(2)] =
    sqrt(sum) / (float)side;
}
