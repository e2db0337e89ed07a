// For the kernels of KernelImageFilter. A work-item makes one pixel.
#include "Window.cl"

// The first parameters of the kernel.
#define FILTER_PARAMETERS global const IN *lamino_input, global OUT *lamino_output, Window lamino_window

// The input pixel at an offset from this work-item's. Past the image's border it is the nearest one.
#define READ(dx, dy, dz) lamino_read(lamino_input, lamino_window, (int3)(dx, dy, dz))

// Sets this work-item's output pixel. Work-items that only fill up a work-group write nothing.
#define WRITE(value) lamino_write(lamino_output, lamino_window, value)

int3 lamino_position(void)
{
  return (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
}

IN lamino_read(global const IN * input, Window window, int3 offset)
{
  const int3 at = window.start.xyz + lamino_position() + offset;
  return NEAREST_ROW(input, window.input, at.y, at.z)[clamp(at.x, 0, window.input.x - 1)];
}

void lamino_write(global OUT * output, Window window, OUT value)
{
  const int3 at = lamino_position();
  if (all(at < window.output.xyz))
    NEAREST_ROW(output, window.output, at.y, at.z)[at.x] = value;
}
