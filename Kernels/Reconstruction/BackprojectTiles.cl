// Backprojection for devices with fast local memory. A work-group owns BLOCK_X x BLOCK_Y x DEPTH voxels, and its images
// are the views. Tiles start LEAD_COLUMNS and LEAD_ROWS before the first voxel's place. With FLAT, the matrices count
// the slice's rows as DEPTH * y + z.
#include "Backproject.cl"
#include "Tile.cl"

// Where the block falls in one view.
typedef struct
{
  // How u and v grow with x and y, as (du/dx, dv/dx, du/dy, dv/dy).
  float4 across;
  Window window;
  // The position in the tile of the block's first voxel.
  float2 start;
  float2 alongZ;
#if CONE
  // Over the first voxel's depth, those steps are divided by 1 + depth.xyz * voxel. The w is 1 over that depth.
  float4 depth;
#elif ADJOINT
  float4 misses;
  float reach;
  float weight;
#endif
} Placement;

#if ADJOINT
#  define WEIGHT(placement) (placement).weight
#else
#  define WEIGHT(placement) 1.0f
#endif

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
  const Placement placement = { (float4)(alongU.x, alongV.x, alongU.y, alongV.y),
                                make_window(convert_int2(floored), view, detector), first - floored,
                                (float2)(alongU.z, alongV.z), (float4)(depth, scale) };
  return placement;
}
#else

// Returns the first pixel of the tile on one axis.
int place_axis(long4 row, int3 origin, int lead, float * start)
{
  const long lowest = min(row.x, 0L) * (BLOCK_X - 1) + min(row.y, 0L) * (BLOCK_Y - 1) + min(row.z, 0L) * (DEPTH - 1);
  const long position = project(row, origin);
  // The margin keeps positions inside the tile when they are rounded to float.
  const int corner = whole_part(position + lowest - (1L << 24)) - lead;
  *start = to_float(position - corner * (1L << 32));
  return corner;
}

Placement place(ViewMatrix matrix, int view, int3 origin, int2 detector)
{
  float startU, startV;
  const int2 corner =
    (int2)(place_axis(matrix.u, origin, LEAD_COLUMNS, &startU), place_axis(matrix.v, origin, LEAD_ROWS, &startV));
  Placement placement = {
    (float4)(to_float(matrix.u.x), to_float(matrix.v.x), to_float(matrix.u.y), to_float(matrix.v.y)),
    make_window(corner, view, detector), (float2)(startU, startV), (float2)(to_float(matrix.u.z), to_float(matrix.v.z))
  };
#  if ADJOINT
  placement.misses = matrix.footprint.lo;
  placement.reach = matrix.footprint.s4;
  placement.weight = matrix.footprint.s5;
#  endif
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
  const bool overlaps = all(placement.window.corner < detector && placement.window.corner + TILE_PIXELS > 0);
  const bool counts = WEIGHT(placement) != 0.0f;
  // The first view always counts, because PoCL miscompiles a loop with barriers that may be skipped.
  const bool visible = view == 0 || (view < viewCount && overlaps && counts);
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
  const int3 origin = (int3)(get_group_id(0) * BLOCK_X, get_group_id(1) * BLOCK_Y, get_group_id(2) * DEPTH);
  const int count = place_visible(matrices + firstView, viewCount, origin, detector, visibleBits, placements);
  views += (long)firstView * (detector.x * detector.y);

  const int2 inBlock = get_place_in_block();
  const float2 at = convert_float2(inBlock);
  float sums[DEPTH] = { 0.0f };
  Share pixels = { { 0.0f } };
  if (has_share())
    fetch(views, detector, placements[0].window, pixels);
  int index = 0;
  do
  {
    local Texel * tile = tiles[index & 1];
    if (has_share())
    {
      store(tile, pixels, WEIGHT(placements[index]));
      fetch(views, detector, placements[min(index + 1, count - 1)].window, pixels);
    }
    const Placement placement = placements[index];
#if CONE
    const float3 voxel = (float3)(at, (float)(DEPTH / 2));
    const float scale = invert(dot(placement.depth.xyz, voxel) + 1.0f), bend = placement.depth.z * scale;
    const float2 moved =
      (placement.across.xy * voxel.x + placement.across.zw * voxel.y + placement.alongZ * voxel.z) * scale;
    barrier(CLK_LOCAL_MEM_FENCE);
    accumulate_in_cone(tile, placement.start + moved, placement.alongZ * scale - moved * bend, bend,
                       scale * placement.depth.w, sums);
#else
    const float2 start = fma(placement.across.xy, at.xx, fma(placement.across.zw, at.yy, placement.start));
    barrier(CLK_LOCAL_MEM_FENCE);
#  if ADJOINT
    accumulate_rays(tile, start, placement.alongZ.x, placement.misses, placement.reach, sums);
#  else
    accumulate(tile, start, placement.alongZ, sums);
#  endif
#endif
  } while (++index < count);
  const int3 voxel = origin + (int3)(inBlock, 0);
  if (FLAT && voxel.x < size.x)
    add_column(volume + (long)voxel.y * DEPTH * size.x + voxel.x, size.x, 0, size.y - voxel.y * DEPTH, sums);
  else if (voxel.x < size.x && voxel.y < size.y)
    add_column(volume + firstSlice + voxel.z * sliceStride + (long)voxel.y * size.x + voxel.x, sliceStride, 0,
               size.z - voxel.z, sums);
}
