// The nearest volume with a small total variation, by projected gradient steps on the dual field (Chambolle 2005, with
// bounds as in Beck and Teboulle 2009). `scales` weighs the differences along each axis, and is 0 for an axis of one
// voxel.

#define FOR_ONE_VOXEL                                                                                                  \
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);                                          \
  if (x >= size.x || y >= size.y || z >= size.z)                                                                       \
    return;                                                                                                            \
  const long row = size.x, slice = row * size.y, i = z * slice + y * row + x

// volume = target + the divergence of the field, within bounds. A masked voxel stays as it is.
kernel void apply_field(global float * volume,
                        global const float * target,
                        global const float * fieldX,
                        global const float * fieldY,
                        global const float * fieldZ,
                        int4 size,
                        float4 scales,
                        global const float * mask,
                        float2 bounds)
{
  FOR_ONE_VOXEL;
  if (mask != 0 && mask[i] == 0.0f)
    return;
  const float divergence = scales.x * (fieldX[i] - (x > 0 ? fieldX[i - 1] : 0.0f)) +
                           scales.y * (fieldY[i] - (y > 0 ? fieldY[i - row] : 0.0f)) +
                           scales.z * (fieldZ[i] - (z > 0 ? fieldZ[i - slice] : 0.0f));
  volume[i] = clamp(target[i] + divergence, bounds.x, bounds.y);
}

// Moves the field along the volume's gradient, and keeps its length within `strength`.
kernel void update_field(global const float * volume,
                         global float * fieldX,
                         global float * fieldY,
                         global float * fieldZ,
                         int4 size,
                         float4 scales,
                         float step,
                         float strength)
{
  FOR_ONE_VOXEL;
  const float alongX = fieldX[i] + step * scales.x * (x + 1 < size.x ? volume[i + 1] - volume[i] : 0.0f);
  const float alongY = fieldY[i] + step * scales.y * (y + 1 < size.y ? volume[i + row] - volume[i] : 0.0f);
  const float alongZ = fieldZ[i] + step * scales.z * (z + 1 < size.z ? volume[i + slice] - volume[i] : 0.0f);
  const float magnitude = sqrt(alongX * alongX + alongY * alongY + alongZ * alongZ),
              shrink = magnitude > strength ? strength / magnitude : 1.0f;
  fieldX[i] = shrink * alongX;
  fieldY[i] = shrink * alongY;
  fieldZ[i] = shrink * alongZ;
}
