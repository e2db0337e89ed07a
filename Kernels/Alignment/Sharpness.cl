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
