// A tile of one row, for a FLAT volume of one slice. Its columns of sums run along y.
#include "Line.cl"

typedef float2 Texel;
#define TEXEL_COLUMNS 2
#define TEXEL_ROWS 1
#define TILE_TEXELS TILE_WIDTH
#define TEXEL_INDEX(x, y) (x)

Texel make_texel(const float * pixels, int column)
{
  return make_line_texel(pixels[0], pixels[1], column);
}

#if CONE
void accumulate_in_cone(local const Texel * tile, float2 middle, float2 slope, float bend, float scale, float * sums)
{
#  pragma unroll
  for (int k = 0; k < DEPTH; ++k)
  {
    const float t = (float)(k - DEPTH / 2), ownScale = WEIGHTED ? follow(scale, -scale * bend, bend, t) : 1.0f;
    sums[k] += sample_line(tile, follow(middle.x - CENTRE, slope.x, bend, t)) * (ownScale * ownScale);
  }
}
#else
void accumulate(local const Texel * tile, float2 start, float2 along, float * sums)
{
#  pragma unroll
  for (int k = 0; k < DEPTH; ++k)
    sums[k] += sample_line(tile, fma((float)k, along.x, start.x - CENTRE));
}
#endif
