// A line of TILE_WIDTH texels in local memory. Each holds the straight line from a pixel to the next, stated in the
// line's own position, so that a sample needs no fraction.

// Positions count from here, which halves their rounding.
#define CENTRE ((float)(TILE_WIDTH / 2) + 0.5f)

float2 make_line_texel(float pixel, float next, int column)
{
  return (float2)(fma(CENTRE - (float)column, next - pixel, pixel), next - pixel);
}

float sample_line(local const float2 * line, float position)
{
  // Adding this leaves the nearest whole number in the mantissa.
  const float magic = 0x1.8p23f;
  const float2 texel = line[as_int(position + magic) - as_int(magic) + TILE_WIDTH / 2];
  return fma(position, texel.y, texel.x);
}
