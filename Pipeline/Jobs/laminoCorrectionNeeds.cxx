// The memory of reading and flat-field correction, and the sum of what the other corrections state.
#include "laminoCorrection.h"
#include "laminoFlatFieldCorrector.h"
#include "laminoParallel.h"
#include "laminoScanContents.h"
#include "laminoViewBatches.h"

namespace lamino
{

CorrectionNeeds CorrectedScan::EstimateNeeds(const DeviceInfo & device, std::size_t rows, std::size_t views) const
{
  const std::size_t allViews = m_Angles.size();
  const std::size_t rowBytes = m_Window.GetSize(0) * sizeof(float);
  const std::size_t frame = rowBytes * m_Window.GetSize(1);
  // Each filter keeps its last output, and one that takes a part of its input copies that first.
  std::size_t copies = (m_Window != m_Scan.GetRegion().Slice(2) ? 2 : 0) + (m_Options.bin > 1 ? 2 : 0);
  std::size_t rowCounters = sizeof(cl_uint2);
  std::size_t extraViews = 0;
  bool needsAllRows = GetScanOptions().airColumns.has_value();
  for (const Correction & correction : m_Corrections)
  {
    copies += correction.copies;
    rowCounters += correction.bytesPerRow;
    extraViews += correction.extraViews;
    needsAllRows = needsAllRows || correction.needsAllRows;
  }
  const std::size_t band =
    needsAllRows ? frame : std::min(frame, rowBytes * ((rows + 1) * m_Options.bin + 2 * FlatFieldCorrector::Reach + 2));
  const auto getChain = [&](std::size_t bytes, std::size_t count) {
    const std::size_t counters =
      bytes / rowBytes * (rowCounters + (GetScanOptions().airColumns ? sizeof(cl_float2) : 0));
    return (count + extraViews) * (bytes / sizeof(float) * m_PixelBytes + copies * bytes + counters);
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
                         std::max({ counters, beam, (views + extraViews) * band }),
                         counters + counters / 32 + decoding + references * rowBytes,
                         (1 + extraViews) * (HasOwnPass() ? frame : band) };
  const itk::Size<3> stack{ { m_Window.GetSize(0), m_Window.GetSize(1), allViews } };
  const std::size_t perBatch = ChooseViewsPerBatch(device, stack);
  for (const Correction & correction : m_Corrections)
    if (correction.addNeeds)
      correction.addNeeds({ device, stack, frame, getChain(frame, perBatch) + perBatch * frame }, needs);
  return needs;
}

} // namespace lamino
