// The memory that the filters of a CorrectedScan take.
#include "laminoCorrectedScan.h"
#include "laminoFFT.h"
#include "laminoFourierPlanes.h"
#include "laminoParallel.h"
#include "laminoViewBatches.h"

namespace lamino
{

CorrectionNeeds CorrectedScan::EstimateNeeds(const DeviceInfo & device, std::size_t rows, std::size_t views) const
{
  const std::size_t allViews = m_Angles.size();
  const std::size_t rowBytes = m_Window.GetSize(0) * sizeof(float);
  const std::size_t frame = rowBytes * m_Window.GetSize(1);
  const bool hasZingers = m_Options.zingerThreshold.has_value();
  const bool hasPaganin = m_Options.deltaOverBeta.has_value();
  const std::size_t band =
    hasPaganin || GetScanOptions().airColumns
      ? frame
      : std::min(frame, rowBytes * ((rows + 1) * m_Options.bin + 2 * FlatFieldCorrector::Reach + 2));

  // Each filter keeps its last output, and one that takes a part of its input copies that first.
  const bool crops = m_Window != m_Scan.GetRegion().Slice(2);
  const std::size_t copies =
    (hasZingers ? 2 : 0) + (crops ? 2 : 0) + (m_Options.bin > 1 ? 2 : 0) + (hasPaganin ? 1 : 0);
  const std::size_t rowCounters = sizeof(cl_uint2) + (hasZingers ? sizeof(cl_uint) : 0);
  const auto getChain = [&](std::size_t bytes, std::size_t count) {
    const std::size_t counters =
      bytes / rowBytes * (rowCounters + (GetScanOptions().airColumns ? sizeof(cl_float2) : 0));
    return (count + (hasZingers ? 2 : 0)) * (bytes / sizeof(float) * m_PixelBytes + copies * bytes + counters);
  };

  const ScanContents & contents = m_Scan.GetContents();
  const std::size_t counters = m_Window.GetSize(1) * allViews * rowCounters;
  const std::size_t beam = m_Options.lineIntegrals || m_Options.transmission ? 0 : (contents.flats.size() + 1) * frame;
  const std::size_t references = m_Scan.GetFlatTimes().size() + contents.darks.indices.size();
  const std::size_t referenceBand = std::clamp(GetBatchBytes(device), references * rowBytes, references * frame);
  // The means and scales of the band's rows.
  const std::size_t rowTables = 3 * referenceBand / m_Window.GetSize(0);
  // Each thread holds a frame or a chunk, packed and unpacked.
  const auto & file = contents.views.reader->GetHeader();
  const std::size_t storedFrame = file.size[0] * file.size[1] * file.type.bytes;
  const std::size_t decoding =
    2 * std::min(CountCores() * std::max(storedFrame, file.chunkBytes), file.size[2] * storedFrame);

  CorrectionNeeds needs{ counters + beam + getChain(band, views), counters + 2 * beam + referenceBand + rowTables,
                         std::max({ counters, beam, (views + (hasZingers ? 2 : 0)) * band }),
                         counters + counters / 32 + decoding + references * rowBytes, (hasZingers ? 3 : 1) * band };
  if (hasPaganin)
  {
    // Two padded views, which VkFFT may copy.
    const std::size_t reach = 2 * MakePaganin()->GetReach(*m_Scan.GetPixelSize());
    const auto pad = [&](unsigned int axis) {
      return GetFastFFTLength(std::min(m_Window.GetSize(axis) + reach, 3 * m_Window.GetSize(axis)));
    };
    const std::size_t pair = pad(0) * pad(1) * sizeof(cl_float2);
    needs.device += 2 * std::max(pair, FourierPlanes::GetScratchLimit(device));
    needs.largestBuffer = std::max(needs.largestBuffer, pair);
  }
  if (m_Options.rings)
  {
    constexpr std::size_t profiles = StripeProfiles::Count + 2;
    const std::size_t room = RingRemovalImageFilter::GetRoom(device);
    const std::size_t perBatch =
      ChooseViewsPerBatch(device, { { m_Window.GetSize(0), m_Window.GetSize(1), allViews } });
    const std::size_t pass = getChain(frame, perBatch) + perBatch * frame;
    const std::size_t kept = (allViews + 2) * frame;
    needs.device += frame + (kept <= room ? kept + pass : 0);
    needs.deviceAtFirst += pass + profiles * frame + std::max(profiles * frame, std::min(kept, room + 2 * frame));
    needs.largestBuffer = std::max(needs.largestBuffer, profiles * frame);
    needs.host += (profiles + 4) * frame;
    needs.readPerView = (hasZingers ? 3 : 1) * frame;
  }
  return needs;
}

} // namespace lamino
