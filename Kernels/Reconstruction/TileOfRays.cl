// A tile of single pixels, column by column, which are weighed as the adjoint of Project.cl weighs the rays of a
// parallel beam.
//
// Columns of voxels are nearly UPRIGHT. On each detector column, the row whose ray passes voxel k at its own p is at
// most SLACK from ROW_STEP * k below the first voxel's, and the rows that reach the voxel are less than ROW_REACH from
// there. With P_IS_Z those rays miss all voxels alike along q, and without SLACK so do all rays of the column.

typedef float Texel;
#define TEXEL_COLUMNS 1
#define TEXEL_ROWS 1
#define TILE_TEXELS (TILE_WIDTH * PITCH)
#define TEXEL_INDEX(x, y) ((x) * PITCH + (y))

Texel make_texel(const float * pixels, int column)
{
  return pixels[0];
}

// GPUs clamp to this range for free.
float saturate(float weight)
{
  return clamp(weight, 0.0f, 1.0f);
}

// `misses` is how the ray's distance from a voxel grows, as (p per column, q per column, p per row, q per row), with p
// growing down the rows. `lean` is the columns per voxel, and `reach` how many columns away a ray can be.
void accumulate_rays(local const Texel * tile, float2 start, float lean, float4 misses, float reach, float * sums)
{
  const float middle = start.x + lean * (0.5f * (DEPTH - 1)), skew = -misses.x / misses.z;
  const float2 perVoxel = misses.xy * lean + misses.zw * ROW_STEP;
  reach += fabs(middle - start.x);
#pragma unroll 1
  for (int column = (int)(middle - reach) + 1; (float)column < middle + reach; ++column)
  {
    const float top = fma((float)column - middle, skew, start.y - ROW_REACH);
    local const Texel * rows = tile + TEXEL_INDEX(column, (int)top);
    const float2 first = misses.xy * ((float)column - start.x) + misses.zw * ((float)(int)top - start.y);
    const float share = saturate(1.0f - fabs(first.y)), fall = share / ROW_STEP, lift = fall * (top - (float)(int)top);
#pragma unroll
    for (int k = 0; k < DEPTH; ++k)
#pragma unroll
      for (int tap = 1; tap < (int)(2.0f * ROW_REACH) + 3; ++tap)
      {
        // The row is up to 1 less than this below the voxel's. Where the side is known, a weight takes one operation.
        const float below = (float)tap - PHASE(k) - ROW_REACH;
        const float side = below - 1.0f >= SLACK ? 1.0f : below <= -SLACK ? -1.0f : 0.0f;
        if (below - 1.0f >= ROW_REACH)
          continue;
        const int row = ROW_OF(k) + tap;
        const float2 miss = first + misses.zw * (float)row;
        if (!P_IS_Z)
          sums[k] += saturate(side != 0.0f ? fma(side * (float)k, perVoxel.x, 1.0f - side * miss.x)
                                           : 1.0f - fabs(fma(-(float)k, perVoxel.x, miss.x))) *
                     saturate(1.0f - fabs(fma(-(float)k, perVoxel.y, miss.y))) * rows[row];
        else if (SLACK > 0.0f)
          sums[k] +=
            saturate(side != 0.0f ? (1.0f + side * (float)k) - side * miss.x : 1.0f - fabs(miss.x - (float)k)) *
            (saturate(1.0f - fabs(miss.y)) * rows[row]);
        else
          sums[k] += saturate(side != 0.0f ? fma(-side * below, fall, share + side * lift)
                                           : share - fabs(fma(below, fall, -lift))) *
                     rows[row];
      }
  }
}
