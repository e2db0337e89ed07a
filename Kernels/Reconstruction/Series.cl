// Following a position or a depth through a cone, from voxel to voxel.
#include "Gather.cl"

// value + slope * t / (1 + bend * t). Unless the source is close, TERMS terms of its series are as exact, and all t
// share their coefficients.
floatN follow(floatN value, floatN slope, floatN bend, float t)
{
  if (TERMS == 0)
    return value + slope * t * invert(1.0f + bend * t);
  float power = t;
#pragma unroll
  for (int term = 0; term < TERMS; ++term, power *= -t, slope *= bend)
    value += slope * power;
  return value;
}
