// What the tiles and the strips share. Both sum a column of DEPTH voxels along z in registers.
// The volume's slice k starts at firstSlice + k * sliceStride, which may run backwards.

// A view's matrix in 32.32 fixed point. In float, positions on a wide detector would be off by 1e-4 pixels.
typedef struct
{
  long4 u;
  long4 v;
#if CONE
  // In 16.48.
  long4 depth;
#elif ADJOINT
  // TileOfRays.cl's `misses` and `reach`, and the view's weight.
  float8 footprint;
#endif
} ViewMatrix;

long project(long4 row, int3 voxel)
{
  return row.x * voxel.x + row.y * voxel.y + row.z * voxel.z + row.w;
}

int whole_part(long fixed)
{
  return (int)(fixed >> 32);
}

float to_float(long fixed)
{
  return (float)fixed * 0x1p-32f;
}
