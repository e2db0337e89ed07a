#include "laminoNeighborhoodOperation.h"

#include "laminoError.h"

#include <fmt/format.h>

#include <algorithm>

namespace lamino
{

std::array<cl_int4, 3> Window::ToKernelArgument() const
{
  const auto convert = [](const Extent & extent) {
    return cl_int4{ { ToInt(extent[0]), ToInt(extent[1]), ToInt(extent[2]), 0 } };
  };
  return { convert(input), convert(output), convert(start) };
}

ProgramSource SpecialiseForPixels(ProgramSource source, const PixelType & input, const PixelType & output)
{
  source.DefineType("IN", *input.id).DefineType("OUT", *output.id).Define("INTEGER_OUTPUT", !output.isFloat);
  return source;
}

ByteBox Box::In(const Box & array, std::size_t pixelBytes) const
{
  return { { array.size[0] * pixelBytes, array.size[1], array.size[2] },
           { (start[0] - array.start[0]) * pixelBytes, start[1] - array.start[1], start[2] - array.start[2] },
           { size[0] * pixelBytes, size[1], size[2] } };
}

NeighborhoodJob::NeighborhoodJob(const NeighborhoodOperation & operation, const Extent & imageSize)
  : m_Operation(operation)
  , m_ImageSize(imageSize)
{}

NeighborhoodJob::Runs NeighborhoodJob::GetRuns(const Box & output, std::size_t axis) const
{
  const std::size_t radius = m_Operation.radius[axis];
  const std::size_t length = m_ImageSize[axis];
  const std::size_t start = output.start[axis];
  const std::size_t padded = output.size[axis] + 2 * radius;
  if (!m_Operation.isPeriodic)
  {
    const std::size_t before = std::min(start, radius);
    return { start - before, std::min(start + output.size[axis] + radius, length) - (start - before), 0, before };
  }
  if (padded >= length)
    return { 0, length, 0, start };
  const std::size_t first = (start + length - radius) % length;
  const std::size_t size = std::min(padded, length - first);
  return { first, size, padded - size, radius };
}

Window NeighborhoodJob::GetWindow(const Box & output) const
{
  Window window{ {}, output.size, {} };
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const Runs runs = GetRuns(output, axis);
    window.input[axis] = runs.size + runs.wrappedSize;
    window.start[axis] = runs.outputStart;
  }
  return window;
}

Box NeighborhoodJob::GetInputBox(const Box & output) const
{
  Box box{ {}, m_ImageSize };
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (const Runs runs = GetRuns(output, axis); runs.wrappedSize == 0)
    {
      box.start[axis] = runs.start;
      box.size[axis] = runs.size;
    }
  return box;
}

std::vector<Box> NeighborhoodJob::Split(const DeviceInfo & device, const Box & output) const
{
  // Kernels index a plane, and each axis twice over, with int.
  constexpr std::size_t maxPlane = (1U << 30U) - (1U << 22U);
  const Extent input = GetWindow(output).input;
  const std::size_t pixels = input[0] * input[1] * input[2];
  const std::size_t largest = std::max({ m_Operation.input.bytes, m_Operation.output.bytes, m_Operation.scratchBytes });
  const std::size_t total = 2 * m_Operation.input.bytes + m_Operation.output.bytes + m_Operation.scratchBytes;
  if (pixels * largest <= device.maxAllocation && pixels * total <= device.globalMemory / 2 &&
      std::max(input[0] * input[1], input[2]) <= maxPlane)
    return { output };

  // Slabs along the slowest axis copy fastest, as long as their surroundings do not outweigh them.
  std::size_t axis = 2;
  while (axis > 0 && output.size[axis] <= 2 * m_Operation.radius[axis] + 1)
    --axis;
  if (output.size[axis] <= std::max<std::size_t>(m_Operation.radius[axis], 1))
    Fail(fmt::format("A neighbourhood with a radius of {} pixels does not fit on '{}'.",
                     fmt::join(m_Operation.radius, " x "), device.name));
  Box first = output;
  Box second = output;
  first.size[axis] /= 2;
  second.start[axis] += first.size[axis];
  second.size[axis] -= first.size[axis];
  std::vector<Box> parts = Split(device, first);
  for (const Box & part : Split(device, second))
    parts.push_back(part);
  return parts;
}

Buffer NeighborhoodJob::Run(const Reader & read, const Box & part) const
{
  const Window window = GetWindow(part);
  const std::array runs{ GetRuns(part, 0), GetRuns(part, 1), GetRuns(part, 2) };
  if (runs[0].wrappedSize + runs[1].wrappedSize + runs[2].wrappedSize == 0)
    return m_Operation.apply(read(GetInputBox(part)), window);

  // The surroundings come from up to eight corners of the image.
  const Box whole{ {}, window.input };
  Buffer joined;
  for (unsigned int corner = 0; corner < 8; ++corner)
  {
    Box from{};
    Box to{};
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      const bool wraps = (corner >> axis & 1U) != 0;
      from.start[axis] = wraps ? 0 : runs[axis].start;
      to.start[axis] = wraps ? runs[axis].size : 0;
      from.size[axis] = to.size[axis] = wraps ? runs[axis].wrappedSize : runs[axis].size;
    }
    const ByteBox target = to.In(whole, m_Operation.input.bytes);
    if (target.GetBytes() == 0)
      continue;
    const Buffer piece = read(from);
    if (!joined)
      joined = Buffer(piece.GetDevice(), whole.In(whole, m_Operation.input.bytes).GetBytes());
    CopyBox(piece, target.Packed(), joined, target);
  }
  return m_Operation.apply(joined, window);
}

NeighborhoodOperation MakeKernelOperation(const ProgramSource & source,
                                          const std::string & name,
                                          const PixelType & input,
                                          const PixelType & output,
                                          const Extent & radius,
                                          unsigned int dimension,
                                          const std::vector<KernelArgument> & arguments)
{
  auto program = SpecialiseForPixels(source, input, output);
  program.Define("RADIUS_X", radius[0]).Define("RADIUS_Y", radius[1]).Define("RADIUS_Z", radius[2]);
  const auto apply = [=](const Buffer & pixels, const Window & window) {
    Buffer result(pixels.GetDevice(), window.CountOutputPixels() * output.bytes);
    const auto place = window.ToKernelArgument();
    std::vector all{ Kernel::Argument(pixels), Kernel::Argument(result), Kernel::Argument(place) };
    for (const KernelArgument & argument : arguments)
      std::visit([&](const auto & value) { all.emplace_back(value); }, argument);
    Kernel(pixels.GetDevice(), program, name)
      .Launch({ window.output[0], window.output[1], window.output[2] }, GetDefaultWorkGroupShape(dimension), all);
    return result;
  };
  return { input, output, radius, false, 0, apply };
}

} // namespace lamino
