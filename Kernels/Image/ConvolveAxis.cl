// Convolution along one axis, x with ALONG_X and else y, with any number of taps and no local memory.
#include "Convolve.cl"

typedef VECTOR_OF(SUM) SumN;

SumN read_lanes(global const IN * plane, int4 size, int x, int y, SUM outside)
{
  if (is_constant(y, size.y))
    return outside;
  global const IN * row = plane + (long)fold(y, size.y) * size.x;
  if (x >= 0 && x + LANES <= size.x)
    return CONVERT(SUM, LOAD(row + x));
  SUM values[LANES];
  for (int lane = 0; lane < LANES; ++lane)
    values[lane] = is_constant(x + lane, size.x) ? outside : (SUM)row[fold(x + lane, size.x)];
  return LOAD(values);
}

kernel void convolve(global const IN * restrict input,
                     global OUT * restrict output,
                     Window window,
                     global const SUM * restrict taps,
                     int count,
                     SUM outside)
{
  const int x = get_global_id(0) * LANES, y = get_global_id(1);
  if (x >= window.output.x || y >= window.output.y)
    return;
  input += get_global_id(2) * window.input.x * window.input.y;
  output += (get_global_id(2) * window.output.y + y) * window.output.x + x;
  const int2 step = ALONG_X ? (int2)(1, 0) : (int2)(0, 1);
  const int2 first = window.start.xy + (int2)(x, y) - (count - 1) / 2 * step, last = first + (count - 1) * step;

  SumN sum = 0;
  if (first.x >= 0 && first.y >= 0 && last.x + LANES <= window.input.x && last.y < window.input.y)
  {
    global const IN * pixel = input + (long)first.y * window.input.x + first.x;
    for (int j = 0; j < count; ++j, pixel += ALONG_X ? 1 : window.input.x)
      sum += taps[j] * CONVERT(SUM, LOAD(pixel));
  }
  else
  {
    for (int j = 0; j < count; ++j)
      sum += taps[j] * read_lanes(input, window.input, first.x + j * step.x, first.y + j * step.y, outside);
  }
  STORE_UP_TO(OUT, TO_OUTPUT(VECTOR_OF(OUT), sum), output, window.output.x - x);
}
