#include "laminoMedian.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoMedianNetwork.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <mutex>
#include <optional>

namespace lamino
{
namespace
{

/** A network for a block of outputs, or with no code the selection. */
struct Method
{
  Extent block;
  MedianNetwork network;
  /** Operations per output. */
  double work = HUGE_VAL;
};

/** The blocks to try. Among those of equal work the first wins. */
constexpr Extent Blocks[]{ { 1, 1, 1 }, { 2, 1, 1 }, { 1, 2, 1 }, { 1, 1, 2 }, { 4, 1, 1 }, { 1, 4, 1 },
                           { 1, 1, 4 }, { 2, 2, 1 }, { 1, 2, 2 }, { 2, 1, 2 }, { 1, 8, 1 }, { 1, 1, 8 },
                           { 2, 4, 1 }, { 2, 8, 1 }, { 2, 2, 2 }, { 4, 4, 1 } };

constexpr WorkShape BitPlaneShape{ 32, 8, 1 };

std::size_t CountPixels(const Extent & block, const Extent & radius)
{
  return (block[0] + 2 * radius[0]) * (block[1] + 2 * radius[1]) * (block[2] + 2 * radius[2]);
}

/** The network with the least work per output, among those that compile in a few seconds and fit in registers. */
Method ChooseMethod(const Extent & radius, bool isVector)
{
  constexpr std::size_t maxWindow = 400;
  constexpr std::size_t workPerRead = 4;
  const std::size_t maxOperations = isVector ? 3000 : 9000;
  Method best{ { 1, radius[1] >= 4 ? 4U : 1U, 1 }, {} };
  if (CountPixels({ 1, 1, 1 }, radius) > maxWindow)
    return best;

  for (const Extent & block : Blocks)
  {
    // A vector's lanes are its neighbours along x. Past the window, only a taller block pays, by sharing its reads.
    if (block[0] > (isVector ? 1 : 2 * radius[0] + 1) || (radius[1] == 0 && block[1] > 1) ||
        block[2] > 2 * radius[2] + 1)
      continue;
    MedianNetwork network = GenerateMedianNetwork(radius, block);
    const double work = static_cast<double>(network.operations + workPerRead * CountPixels(block, radius)) /
                        static_cast<double>(CountPixels(block, {}));
    if (network.operations <= maxOperations && work < best.work)
      best = { block, std::move(network), work };
  }
  return best;
}

const Method & GetMethod(const Extent & radius, bool isVector)
{
  static std::mutex mutex;
  static std::map<std::pair<Extent, bool>, Method> methods;
  const std::scoped_lock lock(mutex);
  const auto found = methods.find({ radius, isVector });
  return found != methods.end() ? found->second : methods[{ radius, isVector }] = ChooseMethod(radius, isVector);
}

/** The operations per output of MedianBitPlanes.cl, if its masks fit in registers and its planes in local memory. */
std::optional<double> EstimateBitPlanes(const DeviceInfo & device, std::size_t pixelBytes, const Extent & radius)
{
  constexpr std::size_t maxMasks = 100;
  constexpr double operationsPerMask = 3;
  const std::size_t words = DivideRoundingUp(2 * radius[0] + 1, 32);
  const std::size_t masks = words * (2 * radius[1] + 1) * (2 * radius[2] + 1);
  const std::size_t planeWords = (words + 1) * (BitPlaneShape[1] + 2 * radius[1]) * (2 * radius[2] + 1);
  const std::size_t bits = 8 * pixelBytes;
  if (!device.hasFastLocalMemory || device.vectorWidth != 1 || masks > maxMasks ||
      bits * planeWords * sizeof(cl_uint) >= device.localMemory)
    return std::nullopt;
  // Making the planes costs about as much as ten masks.
  return static_cast<double>(bits * (masks + 10)) * operationsPerMask;
}

ProgramSource Specialise(const char * file,
                         std::size_t lanes,
                         const PixelType & input,
                         const PixelType & output,
                         const Extent & radius,
                         const Extent & block)
{
  std::string key = GetTypename(*input.id);
  // Scalars narrower than a register only cost conversions.
  if (input.isFloat || (lanes == 1 && input.bytes < sizeof(cl_int)))
    key = input.bytes == sizeof(cl_long) ? "long" : "int";
  auto source = SpecialiseForPixels(ProgramSource::Library(file), input, output);
  source.DefineLanes(lanes)
    .DefineText("KEY", key)
    .DefineText("UNSIGNED_KEY", key[0] == 'u' ? key : 'u' + key)
    .Define("FLOAT_INPUT", input.isFloat)
    .Define("SIGNED_INPUT", input.isSigned);
  for (std::size_t axis = 0; axis < 3; ++axis)
    source.Define(std::string("RADIUS_") + "XYZ"[axis], radius[axis])
      .Define(std::string("BLOCK_") + "XYZ"[axis], block[axis]);
  return source;
}

Buffer RunMedian(
  const Buffer & pixels, const Window & window, const PixelType & input, const PixelType & output, Extent radius)
{
  // Across an axis of one pixel the window only repeats itself, which leaves the median as it is.
  for (std::size_t axis = 0; axis < radius.size(); ++axis)
    radius[axis] = window.input[axis] == 1 ? 0 : radius[axis];
  const Device::Pointer & device = pixels.GetDevice();
  const std::size_t lanes = device->GetInfo().vectorWidth;
  const auto & [block, network, work] = GetMethod(radius, lanes > 1);
  const Extent & size = window.output;
  Buffer result(device, window.CountOutputPixels() * output.bytes);

  if (EstimateBitPlanes(device->GetInfo(), input.bytes, radius).value_or(HUGE_VAL) < work)
  {
    Kernel kernel(device, Specialise("MedianBitPlanes.cl", 1, input, output, radius, BitPlaneShape), "median");
    if (kernel.Fit(BitPlaneShape) == BitPlaneShape)
    {
      kernel.RunShaped({ size[0], size[1], size[2] }, BitPlaneShape, pixels, result, window.ToKernelArgument());
      return result;
    }
  }
  auto source =
    Specialise(network.code.empty() ? "MedianSelect.cl" : "MedianNetwork.cl", lanes, input, output, radius, block);
  // Up to 7 x 7 floats fit in half of the most registers, which lets twice the work-groups run.
  if (input == PixelType::Of<float>() && radius[0] <= 3 && radius[1] <= 3 && radius[2] == 0)
    source.LimitRegisters(128);
  const cl::NDRange items(DivideRoundingUp(size[0], block[0] * lanes), DivideRoundingUp(size[1], block[1]),
                          DivideRoundingUp(size[2], block[2]));
  const WorkShape shape =
    size[1] == 1 ? GetDefaultWorkGroupShape(1) : device->GetInfo().GetShape("median", { 32, 4, 1 });
  Kernel(device, source.DefineText("NETWORK", network.code), "median")
    .RunShaped(items, shape, pixels, result, window.ToKernelArgument());
  return result;
}

void VerifyWindow(const Extent & radius)
{
  constexpr double maxPixels = 1U << 24U;
  double pixels = 1;
  for (const std::size_t each : radius)
    pixels *= 2 * static_cast<double>(each) + 1;
  if (pixels > maxPixels)
    Fail(fmt::format("A median of radius {} has a window of {:.3g} pixels, past the limit of {:.0f}.",
                     fmt::join(radius, " x "), pixels, maxPixels));
}

} // namespace

NeighborhoodOperation MakeMedian(const PixelType & input, const PixelType & output, const Extent & radius)
{
  VerifyWindow(radius);
  const auto apply = [=](const Buffer & pixels, const Window & window) {
    return RunMedian(pixels, window, input, output, radius);
  };
  return { input, output, radius, false, 0, apply };
}

NeighborhoodOperation MakeSeparableMedian(const PixelType & input, const PixelType & output, const Extent & radius)
{
  std::size_t lastAxis = 0;
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    VerifyWindow({ radius[axis], 0, 0 });
    lastAxis = radius[axis] != 0 ? axis : lastAxis;
  }
  const auto apply = [=](Buffer pixels, const Window & window) {
    Extent size = window.input;
    for (std::size_t axis = 0; axis <= lastAxis; ++axis)
    {
      if (radius[axis] == 0 && axis != lastAxis)
        continue;
      Window pass{ size, size, {} };
      pass.output[axis] = size[axis] = window.output[axis];
      pass.start[axis] = window.start[axis];
      Extent line{};
      line[axis] = radius[axis];
      pixels = RunMedian(pixels, pass, input, axis == lastAxis ? output : input, line);
    }
    return pixels;
  };
  return { input, output, radius, false, 2 * input.bytes, apply };
}

} // namespace lamino
