// The steps around the FFTs of a filter. A plane is what one transform covers: a row, or a whole view. The response is
// real and even, so two planes share a transform as its real and imaginary parts. ENTER and LEAVE convert each pixel on
// its way in and out. Work-items are (column, row, pair).

int signed_frequency(int bin, int length)
{
  return 2 * bin < length ? bin : bin - length;
}

// Centres planes `first` and on in the padded array, and continues them by their edge values.
kernel void pad(global const float * planes, int2 size, ulong first, ulong count, global float2 * pairs, int2 padded)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= padded.x)
    return;
  const int column = clamp(x - (padded.x - size.x) / 2, 0, size.x - 1),
            row = clamp(y - (padded.y - size.y) / 2, 0, size.y - 1);
  const ulong plane = first + 2 * get_global_id(2), planeSize = (ulong)size.x * size.y;
  global const float * pixel = planes + (ulong)row * size.x + column;
  const float real = pixel[min(plane, count - 1) * planeSize], imaginary = pixel[min(plane + 1, count - 1) * planeSize];
  pairs[(get_global_id(2) * padded.y + y) * padded.x + x] = (float2)(ENTER(real), ENTER(imaginary));
}

// Cuts the planes out again, and multiplies each by the weight of its view.
kernel void crop(global const float2 * pairs,
                 int2 padded,
                 global float * planes,
                 int2 size,
                 ulong first,
                 ulong count,
                 global const float * weights,
                 uint planesPerView)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x)
    return;
  const float2 pair =
    pairs[(get_global_id(2) * padded.y + y + (padded.y - size.y) / 2) * padded.x + x + (padded.x - size.x) / 2];
  const ulong plane = first + 2 * get_global_id(2), planeSize = (ulong)size.x * size.y;
  global float * pixel = planes + (ulong)y * size.x + x;
  pixel[plane * planeSize] = LEAVE(pair.x * weights[(uint)plane / planesPerView]);
  if (plane + 1 < count)
    pixel[(plane + 1) * planeSize] = LEAVE(pair.y * weights[(uint)(plane + 1) / planesPerView]);
}
