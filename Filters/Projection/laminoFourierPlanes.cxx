#include "laminoFourierPlanes.h"

#include "laminoArithmetic.h"
#include "laminoTransfer.h"

namespace lamino
{
namespace
{

/** Enough pairs at once to fill the device, and few enough to stay in its cache. Powers of two keep the plans few. */
FFTShape ChooseFFTShape(const DeviceInfo & device, const std::array<std::size_t, 2> & padded, std::size_t pairs)
{
  constexpr std::size_t maxPairs = 1U << 15U;
  FFTShape shape{ padded[0], padded[1], 1 };
  while (shape.count < std::min(pairs, maxPairs) && 2 * shape.GetBytes() <= FourierPlanes::GetScratchLimit(device))
    shape.count *= 2;
  return shape;
}

} // namespace

std::size_t FourierPlanes::GetScratchLimit(const DeviceInfo & device)
{
  return std::min<std::size_t>(
    { device.maxAllocation / 4, device.globalMemory / 32, device.isGpu ? 32U << 20U : 4U << 20U });
}

void FourierPlanes::Filter(const Buffer & views,
                           const std::vector<float> & weights,
                           const std::function<void(double)> & queued) const
{
  const Device::Pointer & device = views.GetDevice();
  const cl_ulong planes = ToInt(views.GetSize() / sizeof(float) / (size[0] * size[1]));
  const auto planesPerView = static_cast<cl_uint>(planes / weights.size());
  const FFTShape shape = ChooseFFTShape(device->GetInfo(), padded, DivideRoundingUp(planes, 2));
  const cl_int2 inner{ { ToInt(size[0]), ToInt(size[1]) } };
  const cl_int2 outer{ { ToInt(padded[0]), ToInt(padded[1]) } };
  const Buffer weightTable = UploadTable(device, weights);
  const Buffer pairs(device, shape.GetBytes());

  Kernel pad(device, source, "pad");
  Kernel multiply(device, source, "multiply");
  Kernel crop(device, source, "crop");
  const WorkShape alongRows = device->GetInfo().GetShape("ramp", GetDefaultWorkGroupShape(1));
  const cl::NDRange allBins(shape.width, shape.height, shape.count);
  for (cl_ulong first = 0; first < planes; first += 2 * shape.count)
  {
    pad.RunShaped(allBins, alongRows, views, inner, first, planes, pairs, outer);
    device->GetFFTPlans().Transform(pairs, shape, FFTDirection::Forward);
    multiply.RunShaped(allBins, alongRows, pairs, outer, response,
                       cl_float2{ { static_cast<float>(step[0]), static_cast<float>(step[1]) } });
    if (reweigh)
      reweigh(pairs, shape, first);
    device->GetFFTPlans().Transform(pairs, shape, FFTDirection::Inverse);
    crop.RunShaped({ size[0], size[1], std::min(shape.count, DivideRoundingUp(planes - first, 2)) }, alongRows, pairs,
                   outer, views, inner, first, planes, weightTable, planesPerView);
    queued(static_cast<double>(first + 2 * shape.count) / static_cast<double>(planes));
  }
}

} // namespace lamino
