// Reading at positions that are floats, for LANES of them at once.
#include "Vector.cl"

#define LANE_NUMBER(i) (float)(i)
#define LANE_NUMBERS BUILD(float, LANE_NUMBER)

typedef VECTOR_OF(uint) uintN;

// Splits a position from 1 to 2^22 into its whole part and the rest. Adding 2^23 - 0.5 leaves the whole part in the
// mantissa, far faster than a conversion.
uintN split(floatN position, floatN * fraction)
{
  const floatN shifted = position + (0x1p23f - 0.5f);
  *fraction = position - (shifted - 0x1p23f);
  return JOIN(as_, VECTOR_OF(uint))(shifted) - as_uint(0x1p23f);
}

// The same for `whole + offset`, without rounding that sum.
uintN split_sum(float whole, floatN offset, floatN * fraction)
{
  const float base = whole + 0x1p23f;
  const floatN shifted = (offset - 0.5f) + base;
  *fraction = offset - (shifted - base);
  return JOIN(as_, VECTOR_OF(uint))(shifted) - as_uint(0x1p23f);
}

// Newton's step makes the fast one exact.
floatN invert(floatN value)
{
  const floatN rough = native_recip(value);
  return rough + rough * (1.0f - value * rough);
}

floatN limit(floatN position, float lowest, float highest)
{
  return fmin(fmax(position, lowest), highest);
}

// The values at `offsets` and those after them, blended by `fraction`.
floatN gather_between(global const float * restrict values, uintN offsets, floatN fraction)
{
  uint at[LANES];
  STORE(offsets, at);
#define FIRST(i) values[at[i]]
#define SECOND(i) (values + at[i])[1]
  const floatN first = BUILD(float, FIRST);
  return first + fraction * (BUILD(float, SECOND) - first);
}

floatN gather(global const float * restrict values, uintN offsets)
{
  uint at[LANES];
  STORE(offsets, at);
  return BUILD(float, FIRST);
}
