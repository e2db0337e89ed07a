// What the median kernels share. They compare keys: integers of type KEY in the order of the pixels, with NaN last.
// The window reaches RADIUS_X, RADIUS_Y and RADIUS_Z pixels, and a work-item makes LANES neighbouring outputs at once.
#include "Vector.cl"
#include "Window.cl"

typedef VECTOR_OF(KEY) KeyN;
#define AS(type, value) JOIN(as_, VECTOR_OF(type))(value)

#define BITS (8 * (int)sizeof(IN))
#define RANK ((2 * RADIUS_X + 1) * (2 * RADIUS_Y + 1) * (2 * RADIUS_Z + 1) / 2)
#define LOWEST_KEY (SIGNED_INPUT ? ~(UNSIGNED_KEY)0 << (BITS - 1) : 0)

#if FLOAT_INPUT
// Flipping the magnitude of negative numbers orders the bit patterns. The negative NaNs then come first, and
// subtracting their number wraps them round to the end.
#  define NEGATIVE_NANS (((UNSIGNED_KEY)1 << (BITS == 32 ? 23 : 52)) - 1)
#  define FLIP_NEGATIVE(bits) ((bits) ^ ((bits) >> (BITS - 1) & (KEY)(~(UNSIGNED_KEY)0 >> 1)))

KeyN to_key(VECTOR_OF(IN) pixels)
{
  const KeyN bits = AS(KEY, pixels);
  return AS(KEY, AS(UNSIGNED_KEY, FLIP_NEGATIVE(bits)) - NEGATIVE_NANS);
}

VECTOR_OF(IN) from_key(KeyN keys)
{
  const KeyN bits = AS(KEY, AS(UNSIGNED_KEY, keys) + NEGATIVE_NANS);
  return AS(IN, FLIP_NEGATIVE(bits));
}
#else
#  define to_key(pixels) CONVERT(KEY, pixels)
#  define from_key(keys) CONVERT(IN, keys)
#endif

// A C++ cast, as in ITK. Where that is undefined, this saturates.
#if FLOAT_INPUT && INTEGER_OUTPUT
#  define TO_OUTPUT(pixels) JOIN(JOIN(convert_, VECTOR_OF(OUT)), _sat)(pixels)
#else
#  define TO_OUTPUT(pixels) CONVERT(OUT, pixels)
#endif

// The keys of LANES pixels from `x` on, with the row's ends repeated.
KeyN read_keys(global const IN * row, int x, int width)
{
  if (LANES > 1 && x >= 0 && x + LANES <= width)
    return to_key(LOAD(row + x));
  if (LANES > 1 && (x + LANES <= 0 || x >= width))
    return to_key((VECTOR_OF(IN))row[x < 0 ? 0 : width - 1]);
  IN pixels[LANES];
  for (int lane = 0; lane < LANES; ++lane)
    pixels[lane] = row[(uint)clamp(x + lane, 0, width - 1)];
  return to_key(LOAD(pixels));
}

void write_median(global OUT * output, int4 size, int3 at, KeyN keys)
{
  if (at.x < size.x && at.y < size.y && at.z < size.z)
    STORE_UP_TO(OUT, TO_OUTPUT(from_key(keys)), output + ((long)at.z * size.y + at.y) * size.x + at.x, size.x - at.x);
}
