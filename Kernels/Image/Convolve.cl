// What the two convolution kernels share. They filter each plane of a stack along x, y or both, or with tiles along z
// too, and sum in SUM. Taps come reversed, so that tap j meets the pixel j - (count - 1) / 2 from the output's.
#include "Vector.cl"
#include "Window.cl"

// BORDER is one of these.
#define REPLICATE 0
#define CONSTANT 1
#define MIRROR 2
#define PERIODIC 3

// The index within [0, size) that stands for `index`.
int fold(int index, int size)
{
  if (BORDER < MIRROR || (uint)index < (uint)size)
    return clamp(index, 0, size - 1);
  const int period = BORDER == MIRROR ? 2 * size : size;
  const int phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

bool is_constant(int index, int size)
{
  return BORDER == CONSTANT && (uint)index >= (uint)size;
}

// Rounds to nearest and saturates. `type` is OUT or a vector of it.
#if INTEGER_OUTPUT
#  define TO_OUTPUT(type, sum) JOIN(JOIN(convert_, type), _sat)(rint(sum))
#else
#  define TO_OUTPUT(type, sum) JOIN(convert_, type)(sum)
#endif
