// docs/tiles.md has a diagram of the tiling, and the meaning of each define.
// What the tiled projectors share. Each of a work-group's BLOCK_X x BLOCK_Y items keeps a column of DEPTH sums in
// registers, and samples a series of images. In each, the samples fall into a tile of TILE_WIDTH x TILE_HEIGHT texels,
// which is kept in local memory at a pitch of PITCH. While one image is summed, the next is on its way into registers.
#include "Series.cl"
#include "Upright.cl"

#if FLAT
#  include "TileOfLine.cl"
#elif ADJOINT
#  include "TileOfRays.cl"
#elif UPRIGHT
#  include "TileOfStacks.cl"
#else
#  include "TileOfPairs.cl"
#endif

#define ITEMS (BLOCK_X * BLOCK_Y)
#define ROWS_PER_PASS (ITEMS / TILE_WIDTH)
#define PASSES ((TILE_HEIGHT + ROWS_PER_PASS - 1) / ROWS_PER_PASS)

#define TILE_PIXELS ((int2)(TILE_WIDTH - 1 + TEXEL_COLUMNS, TILE_HEIGHT * TEXEL_ROWS))

// Where a tile lies in an image.
typedef struct
{
  // That of the corner, and whether all of the tile is in the image.
  int offset;
  int isInside;
  int2 corner;
} Window;

// A work-item's part of a tile.
typedef float Share[PASSES][TEXEL_COLUMNS * TEXEL_ROWS];

// `image` counts from the one whose pixels fetch() is given.
Window make_window(int2 corner, int image, int2 size)
{
  const Window window = { (int)(((long)image * size.y + corner.y) * size.x + corner.x),
                          all(corner >= 0 && corner + TILE_PIXELS <= size), corner };
  return window;
}

// Sixteen neighbouring work-items form a square, whose few texels mostly lie in different banks. A FLAT block's rows
// are far apart.
int2 get_place_in_block(void)
{
  const uint id = get_local_id(0);
  if (FLAT)
    return (int2)(id % BLOCK_X, id / BLOCK_X);
  return (int2)(id / 16 % (BLOCK_X / 4) * 4 + id % 4, id / 16 / (BLOCK_X / 4) * 4 + id / 4 % 4);
}

// The first texel of this work-item's share.
int2 get_texel(void)
{
  const uint id = get_local_id(0);
  return (int2)(id % TILE_WIDTH, id / TILE_WIDTH);
}

bool has_share(void)
{
  return get_texel().y < ROWS_PER_PASS;
}

bool is_in_tile(int pass)
{
  return (pass + 1) * ROWS_PER_PASS <= TILE_HEIGHT || get_texel().y + pass * ROWS_PER_PASS < TILE_HEIGHT;
}

#define FOR_EACH_PIXEL                                                                                                 \
  _Pragma("unroll") for (int pass = 0; pass < PASSES; ++pass)                                                          \
    _Pragma("unroll") for (int i = 0; i < TEXEL_COLUMNS * TEXEL_ROWS; ++i)

// Pixels outside the image are 0.
void fetch(global const float * restrict images, int2 size, Window window, Share pixels)
{
#define DU (i % TEXEL_COLUMNS)
#define DV (pass * ROWS_PER_PASS * TEXEL_ROWS + i / TEXEL_COLUMNS)
  const int2 texel = get_texel();
  const int offset = window.offset + texel.y * TEXEL_ROWS * size.x + texel.x;
  if (window.isInside)
  {
    global const float * first = images + (uint)offset;
    FOR_EACH_PIXEL
    {
      if (is_in_tile(pass))
        pixels[pass][i] = (first + DV * size.x)[DU];
    }
  }
  else
  {
    const int u = window.corner.x + texel.x, v = window.corner.y + texel.y * TEXEL_ROWS;
    FOR_EACH_PIXEL
    {
      const bool isInImage = (uint)(u + DU) < (uint)size.x && (uint)(v + DV) < (uint)size.y;
      pixels[pass][i] = isInImage ? (images + (offset + DV * size.x))[DU] : 0.0f;
    }
  }
}

void store(local Texel * tile, Share pixels, float factor)
{
  const int2 texel = get_texel();
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass)
    if (is_in_tile(pass))
      tile[TEXEL_INDEX(texel.x, texel.y + pass * ROWS_PER_PASS)] = make_texel(pixels[pass], texel.x) * factor;
}

// Adds the sums from `first` to before `end`, of which the first is at `column`.
void add_column(global float * column, long stride, int first, int end, float * sums)
{
  // Reads go in groups, because one after each write would wait for memory DEPTH times.
#pragma unroll
  for (int group = 0; group < DEPTH; group += 16)
  {
#pragma unroll
    for (int k = group; k < group + 16; ++k)
      if (k < DEPTH)
        sums[k] += k >= first && k < end ? column[(k - first) * stride] : 0.0f;
#pragma unroll
    for (int k = group; k < group + 16; ++k)
      if (k < DEPTH && k >= first && k < end)
        column[(k - first) * stride] = sums[k];
  }
}
