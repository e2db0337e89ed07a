// The ramp filter, along rows or under roll across whole views.
#define ENTER(value) (value)
#define LEAVE(value) (value)
#include "FourierPlanes.cl"

float look_up(global const float * response, float position)
{
  const int index = (int)position;
  return response[index] + (position - (float)index) * (response[index + 1] - response[index]);
}

// `response` is tabulated along the ramp's direction, and `step` is how far one bin of each axis moves in that table.
kernel void multiply(global float2 * pairs, int2 padded, global const float * response, float2 step)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= padded.x)
    return;
  const float alongX = step.x * (float)signed_frequency(x, padded.x);
  const float alongY = step.y * (float)signed_frequency(y, padded.y);
  float factor = look_up(response, fabs(alongX + alongY));
  // A Nyquist bin stands for both signs of its frequency.
  if (2 * x == padded.x || 2 * y == padded.y)
    factor = 0.5f * (factor + look_up(response, fabs(alongX - alongY)));
  pairs[(get_global_id(2) * padded.y + y) * padded.x + x] *= factor;
}
