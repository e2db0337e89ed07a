// The steps around the FFTs of the ramp filter. A plane is what one transform covers: a row, or under roll a whole
// view. The response is real and even, so two planes share a transform as its real and imaginary parts.
// Work-items are (column, row, pair).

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
  pairs[(get_global_id(2) * padded.y + y) * padded.x + x] = (float2)(real, imaginary);
}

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
  const float alongX = step.x * (float)(2 * x < padded.x ? x : x - padded.x);
  const float alongY = step.y * (float)(2 * y < padded.y ? y : y - padded.y);
  float factor = look_up(response, fabs(alongX + alongY));
  // A Nyquist bin stands for both signs of its frequency.
  if (2 * x == padded.x || 2 * y == padded.y)
    factor = 0.5f * (factor + look_up(response, fabs(alongX - alongY)));
  pairs[(get_global_id(2) * padded.y + y) * padded.x + x] *= factor;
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
  pixel[plane * planeSize] = pair.x * weights[(uint)plane / planesPerView];
  if (plane + 1 < count)
    pixel[(plane + 1) * planeSize] = pair.y * weights[(uint)(plane + 1) / planesPerView];
}
