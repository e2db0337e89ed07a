// Backprojection for devices with fast local memory. A work-group owns BLOCK_X x BLOCK_Y x DEPTH voxels. In each view
// they project into a tile of TILE_WIDTH x TILE_HEIGHT texels, which is kept in local memory at a pitch of PITCH.
// While one view is summed, the next is on its way into registers.
#include "Backproject.cl"

#if UPRIGHT
#  include "TileOfStacks.cl"
#else
#  include "TileOfPairs.cl"
#endif

#define ITEMS (BLOCK_X * BLOCK_Y)
#define ROWS_PER_PASS (ITEMS / TILE_WIDTH)
#define PASSES ((TILE_HEIGHT + ROWS_PER_PASS - 1) / ROWS_PER_PASS)

#define TILE_PIXELS ((int2)(TILE_WIDTH - 1 + TEXEL_COLUMNS, TILE_HEIGHT * TEXEL_ROWS))

// Where the block falls in one view.
typedef struct
{
  // How u and v grow with x and y, as (du/dx, dv/dx, du/dy, dv/dy).
  float4 across;
  // The position in the tile of the block's first voxel.
  float2 start;
  // The offset of the tile's corner in the views, and whether all of the tile is on the detector.
  int offset;
  int isInside;
  int2 corner;
  float2 alongZ;
#if CONE
  // Over the first voxel's depth, those steps are divided by 1 + depth.xyz * voxel. The w is 1 over that depth squared.
  float4 depth;
#endif
} Placement;

#if CONE
Placement place(ViewMatrix matrix, int view, int3 origin, int2 detector)
{
  const float scale = 0x1p48f / (float)project(matrix.depth, origin);
  const float3 depth = convert_float3(matrix.depth.xyz) * (0x1p-48f * scale);
  const float2 first = (float2)(to_float(project(matrix.u, origin)), to_float(project(matrix.v, origin))) * scale;
  const float3 alongU = convert_float3(matrix.u.xyz) * (0x1p-32f * scale) - first.x * depth,
               alongV = convert_float3(matrix.v.xyz) * (0x1p-32f * scale) - first.y * depth;
  float2 lowest = 0.0f;
  for (int corner = 1; corner < 8; ++corner)
  {
    const float3 voxel = (float3)((float)(corner % 2 * (BLOCK_X - 1)), (float)(corner / 2 % 2 * (BLOCK_Y - 1)),
                                  (float)(corner / 4 * (DEPTH - 1)));
    lowest = fmin(lowest, (float2)(dot(alongU, voxel), dot(alongV, voxel)) / (1.0f + dot(depth, voxel)));
  }
  const float2 floored = floor(first + lowest - 0x1p-8f);
  const int2 corner = convert_int2(floored);
  const long offset = ((long)view * detector.y + corner.y) * detector.x + corner.x;
  const Placement placement = { (float4)(alongU.x, alongV.x, alongU.y, alongV.y),
                                first - floored,
                                (int)offset,
                                all(corner >= 0 && corner + TILE_PIXELS <= detector),
                                corner,
                                (float2)(alongU.z, alongV.z),
                                (float4)(depth, scale * scale) };
  return placement;
}
#else

// Returns the first pixel of the tile on one axis.
int place_axis(long4 row, int3 origin, float * start)
{
  const long lowest = min(row.x, 0L) * (BLOCK_X - 1) + min(row.y, 0L) * (BLOCK_Y - 1) + min(row.z, 0L) * (DEPTH - 1);
  const long position = project(row, origin);
  // The margin keeps positions inside the tile when they are rounded to float.
  const int corner = whole_part(position + lowest - (1L << 24));
  *start = to_float(position - corner * (1L << 32));
  return corner;
}

Placement place(ViewMatrix matrix, int view, int3 origin, int2 detector)
{
  float startU, startV;
  const int2 corner = (int2)(place_axis(matrix.u, origin, &startU), place_axis(matrix.v, origin, &startV));
  const long offset = ((long)view * detector.y + corner.y) * detector.x + corner.x;
  const Placement placement = { (float4)(to_float(matrix.u.x), to_float(matrix.v.x), to_float(matrix.u.y),
                                         to_float(matrix.v.y)),
                                (float2)(startU, startV),
                                (int)offset,
                                all(corner >= 0 && corner + TILE_PIXELS <= detector),
                                corner,
                                (float2)(to_float(matrix.u.z), to_float(matrix.v.z)) };
  return placement;
}
#endif

// Keeps the placements of the views that see the block, in order, and returns their number. Each work-item takes one
// view, so a launch has at most ITEMS.
int place_visible(global const ViewMatrix * matrices,
                  int viewCount,
                  int3 origin,
                  int2 detector,
                  local uint * visibleBits,
                  local Placement * placements)
{
  const int view = get_local_id(0);
  if (view < ITEMS / 16)
    visibleBits[view] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const Placement placement = place(matrices[min(view, viewCount - 1)], view, origin, detector);
  // The first view always counts, because PoCL miscompiles a loop with barriers that may be skipped.
  const bool overlaps = all(placement.corner < detector && placement.corner + TILE_PIXELS > 0);
  const bool visible = view == 0 || (view < viewCount && overlaps);
  if (visible)
    atomic_or(visibleBits + view / 16, 1U << view % 16);
  barrier(CLK_LOCAL_MEM_FENCE);
  int count = 0;
  for (int word = 0; word < ITEMS / 16; ++word)
  {
    if (visible && word == view / 16)
      placements[count + popcount(visibleBits[word] & ((1U << view % 16) - 1))] = placement;
    count += popcount(visibleBits[word]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return count;
}

bool is_in_tile(int2 cell, int pass)
{
  return (pass + 1) * ROWS_PER_PASS <= TILE_HEIGHT || cell.y + pass * ROWS_PER_PASS < TILE_HEIGHT;
}

// Reads the pixels of this work-item's texels.
void fetch(global const float * restrict views,
           int2 detector,
           local const Placement * placement,
           int2 cell,
           float pixels[PASSES][TEXEL_COLUMNS * TEXEL_ROWS])
{
#define FOR_EACH_PIXEL                                                                                                 \
  _Pragma("unroll") for (int pass = 0; pass < PASSES; ++pass)                                                          \
    _Pragma("unroll") for (int i = 0; i < TEXEL_COLUMNS * TEXEL_ROWS; ++i)
#define DU (i % TEXEL_COLUMNS)
#define DV (pass * ROWS_PER_PASS * TEXEL_ROWS + i / TEXEL_COLUMNS)
  const int offset = placement->offset + cell.y * TEXEL_ROWS * detector.x + cell.x;
  if (placement->isInside)
  {
    global const float * first = views + (uint)offset;
    FOR_EACH_PIXEL
    {
      if (is_in_tile(cell, pass))
        pixels[pass][i] = (first + DV * detector.x)[DU];
    }
  }
  else
  {
    const int u = placement->corner.x + cell.x, v = placement->corner.y + cell.y * TEXEL_ROWS;
    FOR_EACH_PIXEL
    {
      const bool onDetector = (uint)(u + DU) < (uint)detector.x && (uint)(v + DV) < (uint)detector.y;
      pixels[pass][i] = onDetector ? (views + (offset + DV * detector.x))[DU] : 0.0f;
    }
  }
}

void add_column(global float * volume, int4 size, long firstSlice, long sliceStride, int3 voxel, float * sums)
{
  if (voxel.x >= size.x || voxel.y >= size.y)
    return;
  global float * column = volume + firstSlice + voxel.z * sliceStride + (long)voxel.y * size.x + voxel.x;
  const int depth = size.z - voxel.z;
  // Reads go in groups, because one after each write would wait for memory DEPTH times.
#pragma unroll
  for (int group = 0; group < DEPTH; group += 16)
  {
#pragma unroll
    for (int k = group; k < group + 16; ++k)
      if (k < DEPTH)
        sums[k] += k < depth ? column[k * sliceStride] : 0.0f;
#pragma unroll
    for (int k = group; k < group + 16; ++k)
      if (k < DEPTH && k < depth)
        column[k * sliceStride] = sums[k];
  }
}

kernel void backproject(global const float * restrict views,
                        int2 detector,
                        global const ViewMatrix * restrict matrices,
                        int firstView,
                        int viewCount,
                        global float * restrict volume,
                        int4 size,
                        long firstSlice,
                        long sliceStride)
{
  local Placement placements[ITEMS];
  local uint visibleBits[ITEMS / 16];
  local Texel tiles[2][TILE_TEXELS];
  const uint id = get_local_id(0);
  const int3 origin = (int3)(get_group_id(0) * BLOCK_X, get_group_id(1) * BLOCK_Y, get_group_id(2) * DEPTH);
  const int count = place_visible(matrices + firstView, viewCount, origin, detector, visibleBits, placements);
  views += (long)firstView * (detector.x * detector.y);

  // Sixteen neighbouring work-items form a square, whose few texels mostly lie in different banks.
  const int2 inBlock = (int2)(id / 16 % (BLOCK_X / 4) * 4 + id % 4, id / 16 / (BLOCK_X / 4) * 4 + id / 4 % 4);
  const float2 at = convert_float2(inBlock);
  const int2 cell = (int2)(id % TILE_WIDTH, id / TILE_WIDTH);
  const bool fetches = cell.y < ROWS_PER_PASS;

  float sums[DEPTH] = { 0.0f };
  float pixels[PASSES][TEXEL_COLUMNS * TEXEL_ROWS] = { { 0.0f } };
  if (fetches)
    fetch(views, detector, placements, cell, pixels);
  int index = 0;
  do
  {
    local Texel * tile = tiles[index & 1];
    if (fetches)
    {
#pragma unroll
      for (int pass = 0; pass < PASSES; ++pass)
        if (is_in_tile(cell, pass))
          tile[TEXEL_INDEX(cell.x, cell.y + pass * ROWS_PER_PASS)] = make_texel(pixels[pass], cell.x);
      fetch(views, detector, placements + min(index + 1, count - 1), cell, pixels);
    }
    const Placement placement = placements[index];
#if CONE
    const float2 moved = fma(placement.across.xy, at.xx, placement.across.zw * at.yy);
    const float depth = fma(placement.depth.x, at.x, fma(placement.depth.y, at.y, 1.0f));
    barrier(CLK_LOCAL_MEM_FENCE);
    accumulate_in_cone(tile, placement.start, moved, placement.alongZ, depth, placement.depth.z, placement.depth.w,
                       sums);
#else
    const float2 start = fma(placement.across.xy, at.xx, fma(placement.across.zw, at.yy, placement.start));
    barrier(CLK_LOCAL_MEM_FENCE);
    accumulate(tile, start, placement.alongZ, sums);
#endif
  } while (++index < count);
  add_column(volume, size, firstSlice, sliceStride, origin + (int3)(inBlock, 0), sums);
}
