#pragma once

#include "laminoKernel.h"
#include "laminoPixelType.h"

#include <functional>
#include <variant>

#pragma GCC visibility push(default)
namespace lamino
{

/** Pixels along x, y and z. Unused axes have a size of 1 and a radius of 0. */
using Extent = std::array<std::size_t, 3>;

/** The sizes of a packed input and output, and where the output starts in the input. Where a neighbourhood leaves the
 * input, that is the image's border. */
struct Window
{
  Extent input;
  Extent output;
  Extent start;

  std::size_t CountOutputPixels() const { return output[0] * output[1] * output[2]; }

  /** The Window of Window.cl. */
  std::array<cl_int4, 3> ToKernelArgument() const;
};

/** Makes each output pixel from the input pixels around it. */
struct NeighborhoodOperation
{
  PixelType input;
  PixelType output;
  Extent radius;
  /** Whether the image wraps round at its borders. */
  bool isPeriodic;
  /** What `apply` allocates besides its result, per input pixel. */
  std::size_t scratchBytes;
  /** Queues the work on the input's device. */
  std::function<Buffer(const Buffer &, const Window &)> apply;
};

/** A kernel file with IN, OUT and INTEGER_OUTPUT defined. */
ProgramSource SpecialiseForPixels(ProgramSource source, const PixelType & input, const PixelType & output);

/** A buffer, or the bytes of a value. */
using KernelArgument = std::variant<Buffer, std::vector<char>>;

/** The operation of KernelImageFilter, for an image of `dimension` axes. */
NeighborhoodOperation MakeKernelOperation(const ProgramSource & source,
                                          const std::string & name,
                                          const PixelType & input,
                                          const PixelType & output,
                                          const Extent & radius,
                                          unsigned int dimension,
                                          const std::vector<KernelArgument> & arguments);

/** Pixels of an image, counted from its first. */
struct Box
{
  Extent start;
  Extent size;

  /** Its place in an array that holds `array`. */
  ByteBox In(const Box & array, std::size_t pixelBytes) const;
};

/** Runs an operation on a box of an image. */
class NeighborhoodJob
{
public:
  /** Gives a box of the input, packed on the device. */
  using Reader = std::function<Buffer(const Box &)>;

  NeighborhoodJob(const NeighborhoodOperation & operation, const Extent & imageSize);

  /** The smallest box of the image that holds what `output` needs. */
  Box GetInputBox(const Box & output) const;

  /** Cuts `output` into parts that each fit on the device with their surroundings. */
  std::vector<Box> Split(const DeviceInfo & device, const Box & output) const;

  Buffer Run(const Reader & read, const Box & part) const;

private:
  /** The pixels that one axis needs: one run, or two when they wrap round. */
  struct Runs
  {
    std::size_t start;
    std::size_t size;
    std::size_t wrappedSize;
    std::size_t outputStart;
  };

  Runs GetRuns(const Box & output, std::size_t axis) const;
  Window GetWindow(const Box & output) const;

  const NeighborhoodOperation & m_Operation;
  Extent m_ImageSize;
};

} // namespace lamino
#pragma GCC visibility pop
