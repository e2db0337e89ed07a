kernel void scale(global float * values, ulong count, float factor)
{
  const size_t index = get_global_id(0);
  if (index < count)
    values[index] *= factor;
}
