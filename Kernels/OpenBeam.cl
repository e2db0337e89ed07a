// Averages flats and darks of the type REFERENCE, and finds their dead and hot pixels.

// The mean of the values of a pixel over `count` frames that are above `lowest`, or NaN. One zinger is left out.
float average(global const REFERENCE * pixel, ulong frameSize, int count, float lowest)
{
  float sum = 0.0f, highest = -INFINITY, second = -INFINITY, least = INFINITY;
  int used = 0;
  for (int frame = 0; frame < count; ++frame)
  {
    const float value = (float)pixel[frame * frameSize];
    if (isfinite(value) && value > lowest)
    {
      // The sum lacks the highest value so far.
      sum += used++ > 0 ? fmin(value, highest) : 0.0f;
      second = fmax(second, fmin(value, highest));
      highest = fmax(highest, value);
      least = fmin(least, value);
    }
  }
  if (used >= 5 && highest - second > 0.05f * fabs(second) + 3.0f * (second - least))
    return sum / (float)(used - 1);
  return used > 0 ? (sum + highest) / (float)used : NAN;
}

// Set i has the flats from starts[i] up to starts[i + 1]. Its frame of `ranges` is their mean above the dark, or NaN.
kernel void average_references(global const REFERENCE * flats,
                               global const int * starts,
                               int sets,
                               global const REFERENCE * darks,
                               int darkCount,
                               ulong frameSize,
                               global float * dark,
                               global float * ranges)
{
  const size_t index = get_global_id(0);
  if (index >= frameSize)
    return;
  const float low = darkCount > 0 ? average(darks + index, frameSize, darkCount, -INFINITY) : 0.0f;
  dark[index] = low;
  // This leaves out frames taken with the shutter closed.
  const float rough = average(flats + index, frameSize, starts[sets], 0.0f);
  const float lowest = rough > low ? fmax(low + 0.1f * (rough - low), 0.0f) : INFINITY;
  for (int set = 0; set < sets; ++set)
  {
    float high = average(flats + starts[set] * frameSize + index, frameSize, starts[set + 1] - starts[set], lowest);
    if (isnan(high))
      high = average(flats + index, frameSize, starts[sets], lowest);
    ranges[set * frameSize + index] = high > low ? high - low : NAN;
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

// `limits` has the largest deviations that compare() may give, and the least range.
kernel void mark_defects(global float * ranges,
                         global const float * usualRanges,
                         global const float * dark,
                         global const float * usualDark,
                         ulong frameSize,
                         ulong count,
                         float4 limits)
{
  const size_t index = get_global_id(0);
  if (index >= count)
    return;
  const float4 found = compare(ranges, usualRanges, dark, usualDark, frameSize, index);
  if (found.x > limits.x || found.y > limits.y || ranges[index] < fmax(limits.z, 0.1f * found.z))
    ranges[index] = NAN;
}
