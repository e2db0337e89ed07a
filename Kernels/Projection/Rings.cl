// The passes over the views that ring removal needs. PROFILES is a power of two.
#include "Vector.cl"

// Batcher's odd-even merge sort, which unrolls into registers.
void sort(floatN * values)
{
#pragma unroll
  for (int run = 1; run < PROFILES; run *= 2)
#pragma unroll
    for (int reach = PROFILES / 2; reach > 0; reach /= 2)
#pragma unroll
      for (int low = 0; low < PROFILES; ++low)
      {
        const int high = low + reach;
        if (reach <= run && high < PROFILES && low / (2 * run) == high / (2 * run) &&
            ((low & reach) != 0) == (reach < run))
        {
          const floatN smaller = fmin(values[low], values[high]);
          values[high] = fmax(values[low], values[high]);
          values[low] = smaller;
        }
      }
}

// `views` has `total` views in PROFILES even sectors, between two unused ones. This takes `count` from each sector. It
// adds each to its sector's profile, or with SORTS to that of its rank among the sectors. One more profile gets how
// much the curvature along the row changes from sector to sector. Profiles are `stride` apart, which is a whole number
// of vectors.
kernel void accumulate(global const float * views,
                       ulong frameSize,
                       int total,
                       int count,
                       float weight,
                       global float * profiles,
                       ulong stride)
{
  const size_t pixel = get_global_id(0) * LANES;
  if (pixel >= frameSize)
    return;
  floatN sums[PROFILES + 1];
#pragma unroll
  for (int sector = 0; sector <= PROFILES; ++sector)
    sums[sector] = 0.0f;
  for (int view = 0; view < count; ++view)
  {
    floatN values[PROFILES], previous = 0.0f;
#pragma unroll
    for (int sector = 0; sector < PROFILES; ++sector)
    {
      global const float * left = views + (1 + sector * total / PROFILES + view) * frameSize + pixel - 1;
      values[sector] = LOAD(left + 1);
      const floatN curvature = LOAD(left) - 2.0f * values[sector] + LOAD(left + 2);
      if (sector > 0)
        sums[PROFILES] += fabs(curvature - previous) / (float)(PROFILES - 1);
      previous = curvature;
    }
    if (SORTS)
      sort(values);
#pragma unroll
    for (int sector = 0; sector < PROFILES; ++sector)
      sums[sector] += values[sector];
  }
#pragma unroll
  for (int sector = 0; sector <= PROFILES; ++sector)
    STORE(LOAD(profiles + sector * stride + pixel) + weight * sums[sector], profiles + sector * stride + pixel);
}

// The views' `pixels` start at `first` in `offsets`.
kernel void subtract(global float * views, ulong pixels, global const float * offsets, ulong first)
{
  if (get_global_id(0) < pixels)
    views[get_global_id(1) * pixels + get_global_id(0)] -= offsets[first + get_global_id(0)];
}

// StripeModel::Bend, with the pixel counted within a view.
typedef struct
{
  ulong pixel;
  float levels[PROFILES];
  float offsets[PROFILES];
} Bend;

kernel void straighten_bends(global float * views, ulong pixels, global const Bend * bends, int count)
{
  if (get_global_id(0) >= count)
    return;
  global const Bend * bend = bends + get_global_id(0);
  global float * value = views + get_global_id(1) * pixels + bend->pixel;
  float offset = bend->offsets[0];
  for (int rank = 1; rank < PROFILES; ++rank)
  {
    const float share = (*value - bend->levels[rank - 1]) / fmax(bend->levels[rank] - bend->levels[rank - 1], 1e-6f);
    offset += (bend->offsets[rank] - bend->offsets[rank - 1]) * clamp(share, 0.0f, 1.0f);
  }
  *value -= offset;
}

// StripeModel::Gap, likewise.
typedef struct
{
  ulong pixel;
  ulong left;
  ulong right;
} Gap;

kernel void bridge_gaps(global float * views, ulong pixels, global const Gap * gaps, int count)
{
  if (get_global_id(0) >= count)
    return;
  const Gap gap = gaps[get_global_id(0)];
  global float * value = views + get_global_id(1) * pixels + gap.pixel;
  *value = mix(*(value - gap.left), value[gap.right], (float)gap.left / (float)(gap.left + gap.right));
}
