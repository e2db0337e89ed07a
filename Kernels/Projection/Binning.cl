// The mean of each block of `factor` pixels. What is left over of the input's `size` is dropped.
kernel void bin(global const float * input, int2 size, int2 factor, global float * output)
{
  const int x = get_global_id(0), y = get_global_id(1);
  const int2 binned = size / factor;
  if (x >= binned.x || y >= binned.y)
    return;
  input += (get_global_id(2) * size.y + y * factor.y) * size.x + x * factor.x;
  float sum = 0.0f;
  for (int row = 0; row < factor.y; ++row)
    for (int column = 0; column < factor.x; ++column)
      sum += input[(size_t)row * size.x + column];
  output[(get_global_id(2) * binned.y + y) * binned.x + x] = sum / (float)(factor.x * factor.y);
}
