#include "laminoViewStream.h"

#include "laminoParallel.h"
#include "laminoTransfer.h"
#include "laminoViewBatches.h"

namespace lamino
{

void WriteViews(const Device::Pointer & device,
                ProjectionImage & stack,
                const itk::Size<3> & source,
                VolumeWriter & writer,
                const ProgressCallback & progress)
{
  writer.Begin({}, false);
  auto batch = stack.GetLargestPossibleRegion();
  const auto size = batch.GetSize();
  const std::size_t frameBytes = size[0] * size[1] * sizeof(float);
  for (std::size_t first = 0, count = ChooseViewsPerBatch(device->GetInfo(), source); first < size[2]; first += count)
  {
    batch.SetIndex(2, static_cast<long>(first));
    batch.SetSize(2, std::min(count, size[2] - first));
    stack.SetRequestedRegion(batch);
    UpdateLeavingOnDevice(&stack);
    const Buffer pixels = GetPixelsOnDevice(device, &stack, batch);
    ParallelFor(batch.GetSize(2), [&](std::size_t index) {
      std::vector<float> own(writer.LocateSlice(first + index) == nullptr ? size[0] * size[1] : 0);
      float * frame = own.empty() ? writer.LocateSlice(first + index) : own.data();
      DownloadPart(pixels, index * frameBytes, frameBytes, frame);
      writer.WriteSlice(first + index, frame);
    });
    if (progress)
      progress(static_cast<double>(first + batch.GetSize(2)) / static_cast<double>(size[2]));
  }
  writer.Commit();
}

} // namespace lamino
