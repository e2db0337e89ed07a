// A tile whose texels hold a pixel and the slope to its right neighbour, row by row. For any geometry.

typedef float2 Texel;
#define TEXEL_COLUMNS 2
#define TEXEL_ROWS 1
#define TILE_TEXELS (TILE_HEIGHT * PITCH)
#define TEXEL_INDEX(x, y) ((y) * PITCH + (x))

// The line is stated in add_sample()'s own u, which saves taking the fraction of u for each voxel.
Texel make_texel(const float * pixels, int column)
{
  const float slope = pixels[1] - pixels[0];
  return (float2)(fma(-(float)(column + 1), slope, pixels[0]), slope);
}

// `sum` plus the bilinear sample at (u - 1, v - 1).
float add_sample(local const Texel * tile, float u, float v, float sum)
{
  // Adding 2^23 - 0.5 to a number from 1 on leaves its floor in the mantissa, far faster than a conversion.
  const float magic = 0x1p23f;
  const float row = (v + (magic - 0.5f)) - magic;
  local const Texel * texel = tile + (as_int(fma(row, (float)PITCH, u + (magic - 0.5f))) - as_int(magic) - PITCH - 1);
  const float upper = fma(u, texel[0].y, texel[0].x), lower = fma(u, texel[PITCH].y, texel[PITCH].x);
  return fma(v - row, lower - upper, sum + upper);
}

#if CONE
// The column is given at its middle sum, as follow() takes it. `scale` is 1 over the depth there.
void accumulate_in_cone(local const Texel * tile, float2 middle, float2 slope, float bend, float scale, float * sums)
{
  middle += 1.0f;
#  pragma unroll
  for (int k = 0; k < DEPTH; ++k)
  {
    const float steps = follow(-0.0f, 1.0f, bend, (float)(k - DEPTH / 2)), ownScale = scale - scale * bend * steps;
    const float u = fma(steps, slope.x, middle.x), v = fma(steps, slope.y, middle.y);
    sums[k] =
      WEIGHTED ? fma(add_sample(tile, u, v, -0.0f), ownScale * ownScale, sums[k]) : add_sample(tile, u, v, sums[k]);
  }
}
#else
void accumulate(local const Texel * tile, float2 start, float2 alongZ, float * sums)
{
  start += 1.0f;
#  pragma unroll
  for (int k = 0; k < DEPTH; ++k)
    sums[k] = add_sample(tile, fma((float)k, alongZ.x, start.x), fma((float)k, alongZ.y, start.y), sums[k]);
}
#endif
