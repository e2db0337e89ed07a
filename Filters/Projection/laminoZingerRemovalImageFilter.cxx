#include "laminoZingerRemovalImageFilter.h"

#include "laminoMedian.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

#include <numeric>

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
  operation.apply = [this, median = operation.apply](const Buffer & pixels, const Window & window) {
    Buffer result = median(pixels, window);
    const cl_ulong rows = GetOutput()->GetRequestedRegion().GetSize(1);
    Kernel(pixels.GetDevice(), ProgramSource::Library("Zingers.cl"), "keep_sound_pixels")
      .RunShaped({ window.output[0], window.output[1], window.output[2] }, { 64, 4, 1 }, pixels, result,
                 window.ToKernelArgument(), static_cast<float>(m_Threshold), m_RequestedCounts,
                 cl_ulong{ m_PartStart[2] * rows + m_PartStart[1] }, rows);
    return result;
  };
  return operation;
}

void ZingerRemovalImageFilter::GenerateData()
{
  const auto & whole = GetOutput()->GetLargestPossibleRegion();
  const auto & region = GetOutput()->GetRequestedRegion();
  if (region.GetNumberOfPixels() == 0)
    return;
  const auto makeCounts = [&](const itk::ImageRegion<3> & of) {
    Buffer counts(GetDevice(), of.GetSize(1) * of.GetSize(2) * sizeof(cl_uint));
    counts.FillWithZeros();
    return counts;
  };
  if (const std::pair basis(GetSettingsTime(*this), whole); std::exchange(m_CountsBasis, basis) != basis)
    m_Counts = makeCounts(whole);
  m_RequestedCounts = makeCounts(region);
  NeighborhoodImageFilter::GenerateData();

  const ByteBox box = MakeByteBox(whole.Slice(0), region.Slice(0), sizeof(cl_uint));
  CopyBox(std::exchange(m_RequestedCounts, {}), box.Packed(), m_Counts, box);
}

std::size_t ZingerRemovalImageFilter::CountReplacedPixels() const
{
  const auto counts = m_Counts ? DownloadTable<cl_uint>(m_Counts) : std::vector<cl_uint>();
  return std::accumulate(counts.begin(), counts.end(), std::size_t{ 0 });
}

} // namespace lamino
