// Turns counts into line integrals, and replaces the pixels that have none.
// PIXEL is the type of the views. They are counts with HAS_FLATS, corrected already with LINE_INTEGRALS, and else
// transmissions. REACH is how many rows away a wholly bad row looks for values.
#include "Saturation.cl"
#include "Vector.cl"

#if HAS_FLATS
#  define SIGNAL(counts, dark) (UNSATURATED(counts) - (dark))
#  define BEAM(range) (range)
#else
#  define SIGNAL(counts, dark) UNSATURATED(counts)
#  define BEAM(range) 1.0f
#endif

// Bad pixels come out as NaN or infinite, from the logarithm or from the NaN in `range`.
#if LINE_INTEGRALS
#  define CORRECT(counts, dark, range, shift) (counts)
#else
#  define CORRECT(counts, dark, range, shift) ((shift) - log(SIGNAL(counts, dark) / BEAM(range)))
#endif

typedef struct
{
  global const PIXEL * counts;
  global const float * dark;
  // The open beam before and after the view, and the share of the second.
  global const float * before;
  global const float * after;
  float share;
  // The logarithm of the view's exposure.
  float shift;
  int width;
  int rows;
} View;

// The input has `rows` rows, and its row 0 lies at `referenceOffset` in the dark and in each frame of `ranges`. `beams`
// has each view's place among those frames, and its shift.
#define VIEW_PARAMETERS                                                                                                \
  global const PIXEL *counts, int width, int rows, global const float *dark, global const float *ranges,               \
    ulong frameSize, ulong referenceOffset, global const float2 *beams
#define GET_VIEW(index) get_view(counts, width, rows, dark, ranges, frameSize, referenceOffset, beams, index)

View get_view(VIEW_PARAMETERS, size_t index)
{
  const float position = beams[index].x;
  const View view = { counts + index * rows * width,
                      dark + referenceOffset,
                      ranges + (ulong)floor(position) * frameSize + referenceOffset,
                      ranges + (ulong)ceil(position) * frameSize + referenceOffset,
                      position - floor(position),
                      beams[index].y,
                      width,
                      rows };
  return view;
}

// The signal and the open beam of the good pixels in each row's air columns.
kernel void sum_air(VIEW_PARAMETERS, int2 columns, global float2 * sums)
{
  const int y = get_global_id(0);
  if (y >= rows)
    return;
  const View view = GET_VIEW(get_global_id(1));
  float2 sum = 0.0f;
  for (size_t index = (size_t)y * width + columns.x; index < (size_t)y * width + columns.y; ++index)
  {
    const float2 pixel = (float2)(SIGNAL((float)view.counts[index], view.dark[index]),
                                  BEAM(mix(view.before[index], view.after[index], view.share)));
    if (pixel.x > 0.0f && all(isfinite(pixel)))
      sum += pixel;
  }
  sums[get_global_id(1) * rows + y] = sum;
}

// A view without a good pixel in the air keeps its shift.
kernel void shift_to_air(global const float2 * sums, int rows, int views, global float2 * beams)
{
  const size_t view = get_global_id(0);
  if (view >= views)
    return;
  float2 sum = 0.0f;
  for (int y = 0; y < rows; ++y)
    sum += sums[view * rows + y];
  if (sum.y > 0.0f)
    beams[view].y = log(sum.x / sum.y);
}

float corrected(const View * view, int x, int y)
{
  const size_t index = (size_t)y * view->width + x;
  return CORRECT((float)view->counts[index], view->dark[index],
                 mix(view->before[index], view->after[index], view->share), view->shift);
}

// The point at distance `before` from one value and `after` from another, of which either may be bad.
float bridge(float first, int before, float second, int after)
{
  if (isfinite(first) && isfinite(second))
    return first + (second - first) * ((float)before / (float)(before + after));
  return isfinite(first) ? first : isfinite(second) ? second : 0.0f;
}

// The nearest good value above or below a pixel, and how far away it is.
float search_column(const View * view, int x, int y, int step, int * distance)
{
  float value = NAN;
  for (*distance = 0; !isfinite(value) && *distance < REACH && y + step >= 0 && y + step < view->rows; ++*distance)
  {
    y += step;
    value = corrected(view, x, y);
  }
  return value;
}

// Fills the run of bad pixels that starts at `start` and returns its length. A straight line along the row has no
// step for the ramp filter to turn into a streak.
int fill_run(const View * view, int start, int y, float left, global float * row)
{
  int end = start;
  float right = NAN;
  while (!isfinite(right) && ++end < view->width)
    right = corrected(view, end, y);
  for (int x = start; x < end; ++x)
  {
    if (end - start < view->width)
      row[x] = bridge(left, x - start + 1, right, end - x);
    else
    {
      int up, down;
      const float above = search_column(view, x, y, -1, &up), below = search_column(view, x, y, 1, &down);
      row[x] = bridge(above, up, below, down);
    }
  }
  return end - start;
}

// For the LANES pixels from `first` on, where some are bad or past the row's end. Returns how many it replaced.
int correct_one_by_one(const View * view, int first, int y, global float * row)
{
  int replaced = 0;
  for (int x = first; x < min(first + LANES, view->width); ++x)
  {
    const float value = corrected(view, x, y);
    if (isfinite(value))
    {
      row[x] = value;
      continue;
    }
    // The run's first pixel fills all of it.
    const float left = x > 0 ? corrected(view, x - 1, y) : NAN;
    if (x == 0 || isfinite(left))
      replaced += fill_run(view, x, y, left, row);
  }
  return replaced;
}

// The output has `outputRows` of the input's rows, from `firstRow` on.
// Each output row has two `counters`: of the pixels that were replaced, and of every PROBE_STEP-th pixel that has under
// 2% of the beam. A work-item takes ROWS rows, whose reads then wait for memory together.
kernel void correct(VIEW_PARAMETERS, int firstRow, int outputRows, global float * output, global uint * counters)
{
  const int first = get_global_id(0) * LANES, top = get_global_id(1) * ROWS;
  if (first >= width || top >= outputRows)
    return;
  const View view = GET_VIEW(get_global_id(2));
  const size_t firstLine = get_global_id(2) * outputRows + top;
  const int count = min(ROWS, outputRows - top);

  floatN values[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; ++row)
  {
    const size_t index = (size_t)(firstRow + top + min(row, count - 1)) * width + first;
    values[row] = first + LANES > width
                    ? NAN
                    : CORRECT(CONVERT(float, LOAD(view.counts + index)), LOAD(view.dark + index),
                              mix(LOAD(view.before + index), LOAD(view.after + index), view.share), view.shift);
  }
  uint doubtfulRows = 0;
#pragma unroll
  for (int row = 0; row < ROWS; ++row)
  {
    float lanes[LANES];
    STORE(values[row], lanes);
    const float probe =
      first + LANES > width ? corrected(&view, first, firstRow + top + min(row, count - 1)) : lanes[0];
    if (!LINE_INTEGRALS && row < count && first % PROBE_STEP == 0 && !(probe - view.shift < 4.0f))
      atomic_inc(counters + 2 * (firstLine + row) + 1);
    if (row < count && ALL(isfinite(values[row])))
      STORE(values[row], output + (firstLine + row) * width + first);
    else
      doubtfulRows |= 1U << row;
  }
  for (int row = 0; doubtfulRows != 0 && row < count; ++row)
    if (doubtfulRows >> row & 1)
      atomic_add(counters + 2 * (firstLine + row),
                 correct_one_by_one(&view, first, firstRow + top + row, output + (firstLine + row) * width));
}
