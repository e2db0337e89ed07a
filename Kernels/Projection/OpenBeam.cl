// Averages flats and darks of the type REFERENCE, and finds their dead and hot pixels.
#include "Saturation.cl"

// One pixel's values in `count` frames. Each is scaled about `base` by its entry of `scales`, of which NaN leaves it
// out.
typedef struct
{
  global const REFERENCE * first;
  ulong frameSize;
  int count;
  global const float * scales;
  float base;
} Series;

// The mean, least value and number of those that lie within `bounds`.
float3 summarise(const Series * series, float2 bounds)
{
  float sum = 0.0f, least = INFINITY, used = 0.0f;
  for (int frame = 0; frame < series->count; ++frame)
  {
    const float counts = UNSATURATED((float)series->first[frame * series->frameSize]);
    const float value = counts + (counts - series->base) * (series->scales[frame] - 1.0f);
    if (isfinite(value) && value > bounds.x && value <= bounds.y)
    {
      sum += value;
      least = fmin(least, value);
      used += 1.0f;
    }
  }
  return (float3)(used > 0.0f ? sum / used : NAN, least, used);
}

// The mean of those above `lowest`, or NaN. Zingers are left out, which lie far further above it than any lies below.
float average(const Series * series, float lowest)
{
  const float3 rough = summarise(series, (float2)(lowest, INFINITY));
  const float highest = rough.x + 0.05f * fabs(rough.x) + 2.5f * (rough.x - rough.y);
  return rough.z < 5.0f ? rough.x : summarise(series, (float2)(lowest, highest)).x;
}

// The mean of a few hundred pixels of each row, or NaN.
kernel void average_rows(global const REFERENCE * frames, int width, ulong rows, global float * means)
{
  const size_t row = get_global_id(0);
  if (row >= rows)
    return;
  float2 sum = 0.0f;
  for (int x = 0; x < width; x += width / 256 + 1)
  {
    const float counts = UNSATURATED((float)frames[row * width + x]);
    if (isfinite(counts))
      sum += (float2)(counts, 1.0f);
  }
  means[row] = sum.x / sum.y;
}

// Set i has the flats from starts[i] up to starts[i + 1]. Its frame of `ranges` is their mean above their dark, or NaN.
// The flats and darks hold a band of each frame, which starts at the pixel `first`. Each of its rows has
// `darkChoices` lists of `darkScales`, the first for the views and the last for the flats.
kernel void average_references(global const REFERENCE * flats,
                               global const float * flatScales,
                               global const int * starts,
                               int sets,
                               global const REFERENCE * darks,
                               global const float * darkScales,
                               int darkCount,
                               int darkChoices,
                               int width,
                               ulong bandSize,
                               ulong first,
                               ulong frameSize,
                               global float * dark,
                               global float * ranges)
{
  const size_t index = get_global_id(0);
  if (index >= bandSize)
    return;
  float low = 0.0f;
  for (int choice = 0; choice < darkChoices; ++choice)
  {
    const Series chosen = { darks + index, bandSize, darkCount,
                            darkScales + (index / width * darkChoices + choice) * darkCount, 0.0f };
    low = average(&chosen, -INFINITY);
    if (choice == 0)
      dark[first + index] = low;
  }
  if (darkChoices == 0)
    dark[first + index] = 0.0f;
  // This leaves out frames taken with the shutter closed.
  const Series every = { flats + index, bandSize, starts[sets], flatScales, low };
  const float rough = average(&every, 0.0f);
  const float lowest = rough > low ? fmax(low + 0.1f * (rough - low), 0.0f) : INFINITY;
  for (int set = 0; set < sets; ++set)
  {
    const Series own = { flats + starts[set] * bandSize + index, bandSize, starts[set + 1] - starts[set],
                         flatScales + starts[set], low };
    float high = average(&own, lowest);
    if (isnan(high))
      high = average(&every, lowest);
    ranges[set * frameSize + first + index] = high > low ? high - low : NAN;
  }
}

// How far a pixel's range and dark are from the medians around them, in units of that range. Then that range.
float4 compare(global const float * ranges,
               global const float * usualRanges,
               global const float * dark,
               global const float * usualDark,
               ulong frameSize,
               ulong index)
{
  const float usual = usualRanges[index];
  const ulong pixel = index % frameSize;
  return (float4)(fabs(ranges[index] - usual) / usual, fabs(dark[pixel] - usualDark[pixel]) / usual, usual, 0.0f);
}

kernel void sample_deviations(global const float * ranges,
                              global const float * usualRanges,
                              global const float * dark,
                              global const float * usualDark,
                              ulong frameSize,
                              ulong step,
                              ulong count,
                              global float4 * samples)
{
  if (get_global_id(0) < count)
    samples[get_global_id(0)] = compare(ranges, usualRanges, dark, usualDark, frameSize, get_global_id(0) * step);
}

// Whether a pixel lies in a band of dead or saturated columns, which fills the median's window too.
bool is_in_band(float range, global const float * usualRow, int x, int width)
{
  bool found = false;
  for (int reach = 4; reach <= 32 && x >= reach && x + reach < width; reach *= 2)
  {
    const float left = usualRow[x - reach], right = usualRow[x + reach];
    found |= (10.0f * range < left && 10.0f * range < right) ||
             (reach <= 8 && range > 2.0f * left && fabs(left - right) < 0.1f * left);
  }
  return found;
}

// `limits` has the largest deviations that compare() may give, and the least range.
kernel void mark_defects(global float * ranges,
                         global const float * usualRanges,
                         global const float * dark,
                         global const float * usualDark,
                         ulong frameSize,
                         int width,
                         ulong count,
                         float4 limits)
{
  const size_t index = get_global_id(0);
  if (index >= count)
    return;
  const float4 found = compare(ranges, usualRanges, dark, usualDark, frameSize, index);
  if (found.x > limits.x || found.y > limits.y || ranges[index] < fmax(limits.z, 0.1f * found.z) ||
      is_in_band(ranges[index], usualRanges + index / width * width, index % width, width))
    ranges[index] = NAN;
}
