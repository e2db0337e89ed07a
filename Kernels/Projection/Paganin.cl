// Paganin's filter, which works on transmissions. Below 1e-6 those are the FFT's rounding errors.
#define ENTER(lineIntegral) exp(-fmax(lineIntegral, -30.0f))
#define LEAVE(transmission) (-log(fmax(transmission, 1e-6f)))
#include "FourierPlanes.cl"

// `step` is a bin's frequency on each axis, in units of the frequency that is halved.
kernel void multiply(global float2 * pairs, int2 padded, global const float * unused, float2 step)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= padded.x)
    return;
  const float2 frequency = step * (float2)((float)signed_frequency(x, padded.x), (float)signed_frequency(y, padded.y));
  pairs[(get_global_id(2) * padded.y + y) * padded.x + x] /= 1.0f + dot(frequency, frequency);
}
