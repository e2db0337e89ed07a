// What the tiles and the strips share. Both sum a column of DEPTH voxels along z in registers.
//
// With UPRIGHT, such a column falls on one detector column in every view, and moves down it by ROW_STEP rows per
// voxel. Each row that it passes is then interpolated along u once, and the rows that a voxel can touch
// are known to the compiler.
//
// The volume's slice k starts at firstSlice + k * sliceStride, which may run backwards.

// A view's matrix in 32.32 fixed point. In float, positions on a wide detector would be off by 1e-4 pixels.
typedef struct
{
  long4 u;
  long4 v;
#if CONE
  // In 16.48.
  long4 depth;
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

// Voxel k lies PHASE(k) plus the column's own fraction below row ROW_OF(k), so between that row and the next two.
#define ROW_OF(k) ((int)((float)(k)*ROW_STEP))
#define PHASE(k) ((float)(k)*ROW_STEP - (float)ROW_OF(k))
