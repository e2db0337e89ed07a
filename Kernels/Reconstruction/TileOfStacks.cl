// A tile whose texels hold STACKED pixels below one another, column by column. For upright geometries.
// Neighbouring work-items share most of their texels, which avoids bank conflicts at any tilt. Large voxels need 4.

#define TEXEL_COLUMNS 1
#define TEXEL_ROWS STACKED
#define TILE_TEXELS (TILE_WIDTH * PITCH)
#define TEXEL_INDEX(x, y) ((x) * PITCH + (y))

#if STACKED == 2
typedef float2 Texel;

Texel make_texel(const float * pixels, int column)
{
  return (float2)(pixels[0], pixels[1]);
}
#else
typedef float4 Texel;

Texel make_texel(const float * pixels, int column)
{
  return (float4)(pixels[0], pixels[1], pixels[2], pixels[3]);
}
#endif

// A detector column between two pixel columns. Its rows are `scale` times what read_row() gives: with the left
// column's weight factored out, a row takes one operation.
typedef struct
{
  local const Texel * left;
  int firstRow;
  float ratio;
  float scale;
} Column;

// Counts from the top of the column's first texel.
float read_aligned_row(Column column, int row)
{
  const Texel texel = fma((Texel)column.ratio, column.left[row / STACKED + PITCH], column.left[row / STACKED]);
#if STACKED == 4
  if (row % 4 >= 2)
    return row % 2 == 0 ? texel.z : texel.w;
#endif
  return row % 2 == 0 ? texel.x : texel.y;
}

// Registers cannot be indexed, so the column's place within a texel is made up for one bit at a time.
float read_even_row(Column column, int row)
{
  const float value = read_aligned_row(column, row);
  return STACKED == 2 ? value : select(value, read_aligned_row(column, row + 2), column.firstRow & 2);
}

float read_row(Column column, int row)
{
  return select(read_even_row(column, row), read_even_row(column, row + 1), column.firstRow & 1);
}

void accumulate(local const Texel * tile, float2 start, float2 alongZ, float * sums)
{
  const int2 cell = convert_int2(start);
  const float2 fraction = start - convert_float2(cell);
  const Column column = { tile + TEXEL_INDEX(cell.x, (uint)cell.y / STACKED), cell.y, fraction.x / (1.0f - fraction.x),
                          1.0f - fraction.x };
  const float down = column.scale * fraction.y, up = column.scale - down;
  // The compiler reads each row once. Naming them where they are used keeps few of them in registers.
#pragma unroll
  for (int k = 0; k < DEPTH; ++k)
  {
    const float first = read_row(column, ROW_OF(k)), second = read_row(column, ROW_OF(k) + 1);
    if (PHASE(k) == 0.0f)
      sums[k] = fma(down, second, fma(up, first, sums[k]));
    else
    {
      const float before = second - first, after = read_row(column, ROW_OF(k) + 2) - second;
      const float offset = column.scale * PHASE(k) - up, middle = sums[k] + column.scale * second;
      // Both forms are equal. The first uses fewer operands, and the second leaves the select unit to read_row().
      if (STACKED == 2)
        sums[k] = fma(offset, fraction.y < 1.0f - PHASE(k) ? before : after, middle);
      else
        sums[k] =
          fma(clamp(offset, 0.0f, 1.0f), after, fma(-clamp(up - column.scale * PHASE(k), 0.0f, 1.0f), before, middle));
    }
  }
}
