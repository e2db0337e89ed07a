#include "Window.cl"

// Whether a line integral's transmission exceeds another's by more than `margin`.
bool outshines(float value, float other, float margin)
{
  return exp(-value) - exp(-other) > margin;
}

// A narrow gap in the sample is bright too, but it goes on in the next pixels and in the next view.
bool is_alone(global const float * input, int4 size, int4 at, float margin)
{
  const float value = NEAREST_ROW(input, size, at.y, at.z)[at.x];
  int inView = 0, inTime = 0;
  for (int step = -1; step <= 1; ++step)
  {
    for (int x = max(at.x - 1, 0); x <= min(at.x + 1, size.x - 1) && at.y + step >= 0 && at.y + step < size.y; ++x)
      inView += !outshines(value, NEAREST_ROW(input, size, at.y + step, at.z)[x], margin);
    if (at.z + step >= 0 && at.z + step < size.z)
      inTime += !outshines(value, NEAREST_ROW(input, size, at.y, at.z + step)[at.x], margin);
  }
  // Both counts include the pixel itself.
  return inView == 1 || inTime == 1;
}

// `output` holds the medians, and keeps them only where the input has a zinger. Those are counted in `counts`, at
// `firstCount` for the first row, and `countsPerView` further for each view.
kernel void keep_sound_pixels(global const float * input,
                              global float * output,
                              Window window,
                              float threshold,
                              global uint * counts,
                              ulong firstCount,
                              ulong countsPerView)
{
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= window.output.x || y >= window.output.y)
    return;
  const int4 at = window.start + (int4)(x, y, z, 0);
  const float value = NEAREST_ROW(input, window.input, at.y, at.z)[at.x];
  global float * median = output + ((long)z * window.output.y + y) * window.output.x + x;
  if (!(value < *median && outshines(value, *median, threshold) && is_alone(input, window.input, at, threshold / 2)))
    *median = value;
  else
    atomic_inc(counts + firstCount + z * countsPerView + y);
}
