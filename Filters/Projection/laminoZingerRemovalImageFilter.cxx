#include "laminoZingerRemovalImageFilter.h"

#include "laminoMedian.h"

#include <fmt/core.h>

namespace lamino
{

NeighborhoodOperation ZingerRemovalImageFilter::MakeOperation() const
{
  if (!(m_Threshold > 0 && m_Threshold <= 10))
    Fail(fmt::format("The zinger threshold is {}, but it is a fraction of the open beam, such as 0.2, and at most 10.",
                     m_Threshold));
  const bool isSinogram = GetInput()->GetLargestPossibleRegion().GetSize(1) < 3;
  NeighborhoodOperation operation =
    MakeMedian(GetInputType(), GetOutputType(), isSinogram ? Extent{ 1, 0, 1 } : Extent{ 1, 1, 0 });
  operation.radius = { 1, 1, 1 };
  operation.apply = [median = operation.apply, threshold = static_cast<float>(m_Threshold)](const Buffer & pixels,
                                                                                            const Window & window) {
    Buffer result = median(pixels, window);
    Kernel(pixels.GetDevice(), ProgramSource::Library("Zingers.cl"), "keep_sound_pixels")
      .RunShaped({ window.output[0], window.output[1], window.output[2] }, { 64, 4, 1 }, pixels, result,
                 window.ToKernelArgument(), threshold);
    return result;
  };
  return operation;
}

} // namespace lamino
