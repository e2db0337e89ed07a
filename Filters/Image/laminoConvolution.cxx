#include "laminoConvolution.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lamino
{
namespace
{

using Taps = std::vector<double>;

bool IsIdentity(const Taps & taps)
{
  return taps.size() == 1 && taps[0] == 1;
}

/** One launch, over the planes of a stack. */
struct Pass
{
  Taps alongX;
  Taps alongY;
  Window window;
  /** Only tiles take more than one. */
  Taps alongZ{ 1 };
};

/** Runs the passes of one convolution, with sums and intermediate images of type TSum. */
template <typename TSum>
class Convolver
{
public:
  Convolver(Buffer pixels, const PixelType & input, const SeparableKernel & kernel)
    : m_Device(pixels.GetDevice())
    , m_Pixels(std::move(pixels))
    , m_Type(input)
    , m_Kernel(kernel)
    , m_Outside(kernel.constant)
  {}

  Buffer Run(const Window & window, const PixelType & output)
  {
    const auto & [in, out, start] = window;
    const auto & taps = m_Kernel.taps;
    const bool filtersZ = !IsIdentity(taps[2]);
    const bool filtersSlices = !IsIdentity(taps[0]) || !IsIdentity(taps[1]);
    // The sums of a few taps along z wait in registers, which saves the second pass over memory.
    if (filtersSlices && taps[2].size() > 1 &&
        std::max(taps[1].size(), taps[2].size()) * sizeof(TSum) <= 9 * sizeof(float))
      if (Buffer result = RunTiles({ taps[0], taps[1], window, taps[2] }, output))
        return result;
    if (!filtersZ || filtersSlices)
      Apply({ taps[0], taps[1], { in, { out[0], out[1], in[2] }, { start[0], start[1], 0 } } },
            filtersZ ? PixelType::Of<TSum>() : output);
    // Along z, a whole slice is a row.
    if (const std::size_t slice = out[0] * out[1]; filtersZ)
      Apply({ { 1 }, taps[2], { { slice, in[2], 1 }, { slice, out[2], 1 }, { 0, start[2], 0 } } }, output);
    return m_Pixels;
  }

private:
  void Apply(const Pass & pass, const PixelType & output)
  {
    Buffer result = RunTiles(pass, output);
    if (!result && !IsIdentity(pass.alongX) && !IsIdentity(pass.alongY))
    {
      const auto & [in, out, start] = pass.window;
      const Extent between{ out[0], in[1], in[2] };
      Apply({ pass.alongX, { 1 }, { in, between, { start[0], 0, 0 } } }, PixelType::Of<TSum>());
      return Apply({ { 1 }, pass.alongY, { between, out, { 0, start[1], 0 } } }, output);
    }
    m_Pixels = result ? result : RunAxis(pass, output);
    m_Type = output;
    // The next pass sees a constant border that went through this one.
    for (const Taps * taps : { &pass.alongX, &pass.alongY })
      m_Outside *= std::accumulate(taps->begin(), taps->end(), 0.0);
  }

  /** Whole multiples of 8 keep the stores of neighbouring work-groups in separate memory transactions. */
  static std::size_t CountTileColumns(const Pass & pass, std::size_t items)
  {
    return (items + 1 - pass.alongX.size()) / 8 * 8;
  }

  /** The narrowest work-group that covers a row with as few groups as the widest does. */
  WorkShape GetTileShape(const Pass & pass) const
  {
    const DeviceInfo & info = m_Device->GetInfo();
    std::size_t items = ReduceWorkGroupShape(info.GetShape("convolution", GetDefaultWorkGroupShape(1)),
                                             info.maxWorkGroupSize, info.maxWorkGroupShape)[0];
    const auto countGroups = [&](std::size_t width) {
      return DivideRoundingUp(pass.window.output[0], CountTileColumns(pass, width));
    };
    constexpr std::size_t step = 64;
    while (items >= 3 * step && items - step >= 2 * pass.alongX.size() &&
           countGroups(items - step) == countGroups(items))
      items -= step;
    return { items, 1, 1 };
  }

  /** The height of a tile, or 0 when ConvolveTiles.cl cannot take the pass. */
  std::size_t CountTileRows(const Pass & pass) const
  {
    // A column must fit in registers, and the taps in the 1 KiB that every device has for arguments.
    constexpr std::size_t maxTaps = 400 / sizeof(TSum);
    const DeviceInfo & info = m_Device->GetInfo();
    const std::size_t items = GetTileShape(pass)[0];
    if (!info.hasFastLocalMemory || items < 32 || pass.alongX.size() > std::min(maxTaps, items / 2) ||
        pass.alongY.size() > maxTaps)
      return 0;
    std::size_t rows = pass.alongZ.size() > 1 ? 8 : 16;
    while (rows > 1 && (rows >= 2 * pass.window.output[1] || rows * items * sizeof(TSum) >= info.localMemory))
      rows /= 2;
    return rows;
  }

  ProgramSource Specialise(const char * file, const PixelType & output, std::size_t lanes) const
  {
    auto source = SpecialiseForPixels(ProgramSource::Library(file), m_Type, output);
    source.DefineType("SUM", typeid(TSum)).Define("BORDER", static_cast<int>(m_Kernel.border)).DefineLanes(lanes);
    return source;
  }

  /** Empty when the device or the pass does not suit the kernel. */
  Buffer RunTiles(const Pass & pass, const PixelType & output) const
  {
    const std::size_t rows = CountTileRows(pass);
    if (rows == 0)
      return {};
    const WorkShape shape = GetTileShape(pass);
    auto source = Specialise("ConvolveTiles.cl", output, 1);
    source.Define("TAPS_X", pass.alongX.size())
      .Define("TAPS_Y", pass.alongY.size())
      .Define("TAPS_Z", pass.alongZ.size())
      .Define("ITEMS", shape[0])
      .Define("ROWS", rows)
      .Define("COLUMNS", CountTileColumns(pass, shape[0]));
    Kernel kernel(m_Device, source, "convolve");
    if (kernel.Fit(shape) != shape)
      return {};

    Buffer result(m_Device, pass.window.CountOutputPixels() * output.bytes);
    std::vector<TSum> taps(pass.alongX.rbegin(), pass.alongX.rend());
    taps.insert(taps.end(), pass.alongY.rbegin(), pass.alongY.rend());
    taps.insert(taps.end(), pass.alongZ.rbegin(), pass.alongZ.rend());
    const Extent & size = pass.window.output;
    const std::array tiles{ DivideRoundingUp(size[0], CountTileColumns(pass, shape[0])),
                            DivideRoundingUp(size[1], rows) };
    // Each run of slices reads some of the one before again, but there must be enough runs to fill the device.
    const std::size_t runs = DivideRoundingUp(16 * m_Device->GetInfo().computeUnits, tiles[0] * tiles[1]);
    const std::size_t slices =
      pass.alongZ.size() > 1 ? std::max(DivideRoundingUp(size[2], runs), pass.alongZ.size()) : 1;
    kernel.RunShaped({ tiles[0] * shape[0], tiles[1], DivideRoundingUp(size[2], slices) }, shape, m_Pixels, result,
                     pass.window.ToKernelArgument(), taps, static_cast<TSum>(m_Outside), ToInt(slices));
    return result;
  }

  Buffer RunAxis(const Pass & pass, const PixelType & output) const
  {
    Buffer result(m_Device, pass.window.CountOutputPixels() * output.bytes);
    const bool isAlongX = IsIdentity(pass.alongY);
    const Taps & taps = isAlongX ? pass.alongX : pass.alongY;
    const std::size_t lanes = m_Device->GetInfo().vectorWidth;
    const Extent & size = pass.window.output;
    Kernel(m_Device, Specialise("ConvolveAxis.cl", output, lanes).Define("ALONG_X", isAlongX), "convolve")
      .RunShaped({ DivideRoundingUp(size[0], lanes), size[1], size[2] },
                 size[1] == 1 ? GetDefaultWorkGroupShape(1)
                              : m_Device->GetInfo().GetShape("convolution-by-axis", { 32, 8, 1 }),
                 m_Pixels, result, pass.window.ToKernelArgument(),
                 UploadTable(m_Device, std::vector<TSum>(taps.rbegin(), taps.rend())), ToInt(taps.size()),
                 static_cast<TSum>(m_Outside));
    return result;
  }

  Device::Pointer m_Device;
  Buffer m_Pixels;
  PixelType m_Type;
  const SeparableKernel & m_Kernel;
  double m_Outside;
};

} // namespace

NeighborhoodOperation MakeConvolution(const PixelType & input, const PixelType & output, const SeparableKernel & kernel)
{
  Extent radius{};
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const Taps & taps = kernel.taps[axis];
    if (taps.empty() || taps.size() > SeparableKernel::MaxTaps)
      Fail(fmt::format("An axis has {} taps, but needs 1 to {}.", taps.size(), SeparableKernel::MaxTaps));
    if (!std::ranges::all_of(taps, [](double tap) { return std::isfinite(tap); }))
      Fail("Every tap must be a finite number.");
    radius[axis] = taps.size() / 2;
  }
  const auto needsDouble = [](const PixelType & type) {
    return type.bytes > (type.isFloat ? sizeof(float) : sizeof(short));
  };
  const bool isDouble = needsDouble(input) || needsDouble(output);
  const auto apply = [=](const Buffer & pixels, const Window & window) {
    return isDouble ? Convolver<double>(pixels, input, kernel).Run(window, output)
                    : Convolver<float>(pixels, input, kernel).Run(window, output);
  };
  return { input, output, radius, kernel.border == Border::Periodic, 2 * (isDouble ? sizeof(double) : sizeof(float)),
           apply };
}

} // namespace lamino
