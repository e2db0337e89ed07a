// What filters over a neighbourhood share. IN and OUT are the pixel types.

// The packed input and output of a launch, and where output pixel (0, 0, 0) lies in the input. Where a neighbourhood
// leaves the input, that is the image's border.
typedef struct
{
  int4 input;
  int4 output;
  int4 start;
} Window;

// The row of `pixels` nearest to (y, z).
#define NEAREST_ROW(pixels, size, y_, z_)                                                                              \
  ((pixels) + ((long)clamp(z_, 0, (size).z - 1) * (size).y + clamp(y_, 0, (size).y - 1)) * (size).x)
