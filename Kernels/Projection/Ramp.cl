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

// `turns` is at least 0.
float get_window(global const float * window, int steps, float turns)
{
  return window[(int)(turns * (float)steps) % steps];
}

float get_partner_weight(global const float * window, int steps, float turns, float apart)
{
  // A view at a wedge's very edge still counts where it has no partner.
  const float own = fmax(get_window(window, steps, turns), 1e-9f);
  return 2.0f * own / (own + get_window(window, steps, turns + apart));
}

// The weights of laminoPartnerWeights.h. They differ between the two views of a pair, which only a frequency and its
// opposite together tell apart. So a work-item takes both. `toA` and `toB` give ka and kb sin(tilt) from a bin.
kernel void weigh_by_partners(global float2 * pairs,
                              int2 padded,
                              float2 toA,
                              float2 toB,
                              global const float * turns,
                              int first,
                              int views,
                              global const float * window,
                              int steps)
{
  const int x = get_global_id(0), y = get_global_id(1), view = first + 2 * (int)get_global_id(2);
  const int oppositeX = x == 0 ? 0 : padded.x - x, oppositeY = y == 0 ? 0 : padded.y - y;
  if (x >= padded.x || view >= views || (y == oppositeY && x > oppositeX))
    return;
  const float2 bin = (float2)((float)signed_frequency(x, padded.x), (float)signed_frequency(y, padded.y));
  const float apart = 1.5f + atan2(dot(bin, toB), dot(bin, toA)) * M_1_PI_F;
  const float real = get_partner_weight(window, steps, turns[view], apart),
              imaginary = get_partner_weight(window, steps, turns[min(view + 1, views - 1)], apart);

  pairs += get_global_id(2) * padded.y * padded.x;
  const float2 own = pairs[y * padded.x + x], opposite = pairs[oppositeY * padded.x + oppositeX];
  const float mean = 0.5f * (real + imaginary);
  const float2 conjugating = 0.5f * (real - imaginary) * (float2)(1.0f, -1.0f);
  pairs[y * padded.x + x] = mean * own + conjugating * opposite;
  pairs[oppositeY * padded.x + oppositeX] = mean * opposite + conjugating * own;
}
