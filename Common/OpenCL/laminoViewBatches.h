#pragma once

#include "laminoArithmetic.h"
#include "laminoDeviceImage.h"

#include <algorithm>

namespace lamino
{

/** Fewer views in a batch would spend their time on reading and writing the volume. */
constexpr std::size_t MaxViewsPerBatch = 128;

/** The bytes of a batch. Several are alive at once. */
inline std::size_t GetBatchBytes(const DeviceInfo & device)
{
  return std::min({ device.maxAllocation / 2, device.globalMemory / 16, device.batchMemory });
}

/** How many views of a stack to request at a time. */
inline std::size_t ChooseViewsPerBatch(const DeviceInfo & device, const itk::Size<3> & stack)
{
  const std::size_t room = GetBatchBytes(device) / (stack[0] * stack[1] * sizeof(float));
  return EvenPartSize(stack[2], std::clamp<std::size_t>(room, 1, MaxViewsPerBatch));
}

/** From a value for each view of a stack, those of its requested region. */
template <typename T, typename TValue>
std::vector<T> TakeRequestedViews(const std::vector<TValue> & values, const itk::ImageBase<3> & stack)
{
  const auto & region = stack.GetRequestedRegion();
  const auto first = values.begin() + (region.GetIndex(2) - stack.GetLargestPossibleRegion().GetIndex(2));
  return std::vector<T>(first, first + static_cast<std::ptrdiff_t>(region.GetSize(2)));
}

/** A region of a stack, packed on the device and requested batch by batch. `source` has the size that the stack's
 * pipeline works on, and `progress` gets the fraction done. */
inline Buffer GatherViews(const Device::Pointer & device,
                          itk::Image<float, 3> * stack,
                          const itk::ImageRegion<3> & region,
                          const itk::Size<3> & source,
                          const std::function<void(double)> & progress)
{
  const std::size_t total = region.GetSize(2);
  const std::size_t frameBytes = region.GetSize(0) * region.GetSize(1) * sizeof(float);
  Buffer views(device, frameBytes * total);
  const std::size_t perBatch = ChooseViewsPerBatch(device->GetInfo(), source);
  for (std::size_t first = 0; first < total; first += perBatch)
  {
    auto batch = region;
    batch.SetIndex(2, region.GetIndex(2) + static_cast<long>(first));
    batch.SetSize(2, std::min(perBatch, total - first));
    stack->UpdateOutputInformation();
    stack->SetRequestedRegion(batch);
    UpdateLeavingOnDevice(stack);
    const cl::Event previous = views.GetLastUse();
    CopyBytes(GetPixelsOnDevice(device, stack, batch), 0, views, first * frameBytes, batch.GetSize(2) * frameBytes);
    WaitFor(previous);
    progress(static_cast<double>(first) / static_cast<double>(total));
  }
  stack->SetRequestedRegionToLargestPossibleRegion();
  return views;
}

} // namespace lamino
