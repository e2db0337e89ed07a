// A tile whose texels hold a pixel and the slope to its right neighbour, row by row. For any geometry.

typedef float2 Texel;
#define TEXEL_COLUMNS 2
#define TEXEL_ROWS 1
#define TILE_TEXELS (TILE_HEIGHT * PITCH)
#define TEXEL_INDEX(x, y) ((y)*PITCH + (x))

// The line is stated in accumulate()'s own u, which saves taking the fraction of u for each voxel.
Texel make_texel(const float * pixels, int column)
{
  const float slope = pixels[1] - pixels[0];
  return (float2)(fma(-(float)(column + 1), slope, pixels[0]), slope);
}

void accumulate(local const Texel * tile, float2 start, float2 alongZ, float * sums)
{
  // Adding 2^23 - 0.5 to a number from 1 on leaves its floor in the mantissa, far faster than a conversion.
  const float magic = 0x1p23f;
  start += 1.0f;
#pragma unroll
  for (int k = 0; k < DEPTH; ++k)
  {
    const float u = fma((float)k, alongZ.x, start.x), v = fma((float)k, alongZ.y, start.y);
    const float row = (v + (magic - 0.5f)) - magic;
    local const Texel * texel = tile + (as_int(fma(row, (float)PITCH, u + (magic - 0.5f))) - as_int(magic) - PITCH - 1);
    const float upper = fma(u, texel[0].y, texel[0].x), lower = fma(u, texel[PITCH].y, texel[PITCH].x);
    sums[k] = fma(v - row, lower - upper, sums[k] + upper);
  }
}
