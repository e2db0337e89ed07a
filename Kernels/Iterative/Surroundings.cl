// Between a solver's fine grid and the coarse one around it. A cell has `cell` voxels along each axis. The cells'
// indices begin at `start`, and cell 0 begins where the fine grid does.

#define FOR_ONE_OF(size, at)                                                                                           \
  const int4 at = (int4)((int)get_global_id(0), (int)get_global_id(1), (int)get_global_id(2), 0);                      \
  if (at.x >= size.x || at.y >= size.y || at.z >= size.z)                                                              \
  return

long locate(int4 size, int x, int y, int z)
{
  return ((long)z * size.y + y) * size.x + x;
}

// The mean of the used rays in each block of every `binning.z`th view, or NaN without any.
kernel void bin_rays(global const float * rays,
                     global const float * mask,
                     int4 size,
                     int4 binning,
                     int firstView,
                     global float * binned,
                     int4 binnedSize,
                     int firstBinned)
{
  FOR_ONE_OF(binnedSize, at);
  float sum = 0.0f, count = 0.0f;
  for (int row = at.y * binning.y; row < (at.y + 1) * binning.y; ++row)
    for (int column = at.x * binning.x; column < (at.x + 1) * binning.x; ++column)
    {
      const long ray = locate(size, column, row, firstView + at.z * binning.z);
      const bool isUsed = isfinite(rays[ray]) && (mask == 0 || mask[ray] != 0.0f);
      sum += isUsed ? rays[ray] : 0.0f;
      count += isUsed ? 1.0f : 0.0f;
    }
  binned[locate(binnedSize, at.x, at.y, firstBinned + at.z)] = count > 0.0f ? sum / count : NAN;
}

// Each cell's mean, of voxels that are continued by their edges.
kernel void coarsen(global const float * voxels, int4 size, float4 cell, global float * cells, int4 start, int4 count)
{
  FOR_ONE_OF(count, at);
  const float4 from = convert_float4(start + at) * cell;
  const int4 first = max(min(convert_int4(round(from)), size - 1), (int4)0);
  const int4 last = max(min(convert_int4(round(from + cell)) - 1, size - 1), first);
  float sum = 0.0f;
  for (int z = first.z; z <= last.z; ++z)
    for (int y = first.y; y <= last.y; ++y)
      for (int x = first.x; x <= last.x; ++x)
        sum += voxels[locate(size, x, y, z)];
  const int4 taken = last - first + 1;
  cells[locate(count, at.x, at.y, at.z)] = sum / (float)(taken.x * taken.y * taken.z);
}

// Interpolates the cells at each open voxel.
kernel void refine(global const float * cells,
                   int4 start,
                   int4 count,
                   float4 cell,
                   global float * voxels,
                   global const float * mask,
                   int4 size)
{
  FOR_ONE_OF(size, at);
  const long voxel = locate(size, at.x, at.y, at.z);
  if (mask != 0 && mask[voxel] == 0.0f)
    return;
  const float4 place =
    fmax((convert_float4(at) + 0.5f) / fmax(cell, (float4)1.0f) - 0.5f - convert_float4(start), (float4)0.0f);
  const int4 low = convert_int4(place), high = min(low + 1, count - 1);
  const float4 share = place - convert_float4(low);
  float planes[2];
  for (int side = 0; side < 2; ++side)
  {
    global const float * near = cells + locate(count, 0, low.y, side == 0 ? low.z : high.z);
    global const float * far = cells + locate(count, 0, high.y, side == 0 ? low.z : high.z);
    planes[side] = mix(mix(near[low.x], near[high.x], share.x), mix(far[low.x], far[high.x], share.x), share.y);
  }
  voxels[voxel] = mix(planes[0], planes[1], share.z);
}

kernel void clear_inner_cells(global float * cells, int4 start, int4 count, int4 inner)
{
  FOR_ONE_OF(inner, at);
  cells[locate(count, at.x - start.x, at.y - start.y, at.z - start.z)] = 0.0f;
}
