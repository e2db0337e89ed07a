#include "laminoFlatFieldCorrector.h"

#include "laminoArithmetic.h"
#include "laminoStatistics.h"
#include "laminoTransfer.h"

#include <algorithm>

namespace lamino
{

namespace
{

/** A multiple of every vector width. */
constexpr std::size_t ProbeStep = 16;

constexpr std::size_t RowsPerItem = 4;

} // namespace

FlatFieldCorrector::FlatFieldCorrector(Device::Pointer device,
                                       const std::type_info & pixel,
                                       const std::array<std::size_t, 3> & stackSize,
                                       std::optional<OpenBeam> beam)
  : m_Device(std::move(device))
  , m_Source(ProgramSource::Library("FlatField.cl"))
  , m_StackSize(stackSize)
  , m_Beam(std::move(beam))
  , m_CountersPerRow(m_Device, stackSize[1] * stackSize[2] * sizeof(cl_uint2))
  , m_IsRowProcessed(stackSize[1] * stackSize[2])
{
  m_Source.DefineType("PIXEL", pixel)
    .Define("LINE_INTEGRALS", !m_Beam)
    .Define("PROBE_STEP", ToInt(ProbeStep))
    .Define("ROWS", ToInt(RowsPerItem))
    .Define("REACH", ToInt(Reach))
    .DefineLanes(m_Device->GetInfo().vectorWidth);
  m_CountersPerRow.FillWithZeros();
}

Buffer FlatFieldCorrector::Correct(const Buffer & counts, const Band & input, const Band & output)
{
  const std::size_t width = m_StackSize[0];
  Buffer corrected(m_Device, width * output.rows * output.views * sizeof(float));
  const ByteBox counters{ { m_StackSize[1] * sizeof(cl_uint2), m_StackSize[2], 1 },
                          { output.firstRow * sizeof(cl_uint2), output.firstView, 0 },
                          { output.rows * sizeof(cl_uint2), output.views, 1 } };
  const Buffer replaced(m_Device, counters.GetBytes());
  replaced.FillWithZeros();
  std::vector<float> flatPositions(output.views);
  for (std::size_t view = 0; m_Beam && view < output.views; ++view)
    flatPositions[view] = static_cast<float>(m_Beam->Locate(static_cast<double>(output.firstView + view)));
  Kernel(m_Device, m_Source, "correct")
    .RunShaped({ DivideRoundingUp(width, m_Device->GetInfo().vectorWidth), DivideRoundingUp(output.rows, RowsPerItem),
                 output.views },
               m_Device->GetInfo().GetShape("flat-field", { 64, 2, 1 }), counts, ToInt(width), ToInt(input.rows),
               m_Beam ? m_Beam->GetDark() : Buffer(), m_Beam ? m_Beam->GetRanges() : Buffer(),
               cl_ulong{ width * m_StackSize[1] }, UploadTable(m_Device, flatPositions),
               cl_ulong{ m_Beam ? input.firstRow * width : 0 }, ToInt(output.firstRow - input.firstRow),
               ToInt(output.rows), corrected, replaced);
  CopyBox(replaced, counters.Packed(), m_CountersPerRow, counters);
  for (std::size_t view = output.firstView; view < output.firstView + output.views; ++view)
    std::fill_n(m_IsRowProcessed.begin() + static_cast<std::ptrdiff_t>(view * m_StackSize[1] + output.firstRow),
                output.rows, true);
  return corrected;
}

BadPixelReport FlatFieldCorrector::MakeReport() const
{
  const auto counts = DownloadTable<cl_uint2>(m_CountersPerRow);
  BadPixelReport report;
  std::vector<double> badShares(m_StackSize[2]);
  std::vector<double> blackShares(m_StackSize[2]);
  for (std::size_t view = 0; view < m_StackSize[2]; ++view)
  {
    std::size_t rows = 0;
    std::size_t replaced = 0;
    for (std::size_t row = view * m_StackSize[1]; row < (view + 1) * m_StackSize[1]; ++row)
    {
      rows += m_IsRowProcessed[row] ? 1 : 0;
      replaced += counts[row].s[0];
      blackShares[view] += counts[row].s[1];
    }
    report.processedPixels += rows * m_StackSize[0];
    report.replacedPixels += replaced;
    badShares[view] =
      static_cast<double>(replaced) / static_cast<double>(std::max<std::size_t>(rows, 1) * m_StackSize[0]);
    blackShares[view] /=
      static_cast<double>(std::max<std::size_t>(rows, 1) * DivideRoundingUp(m_StackSize[0], ProbeStep));
  }
  // Behind a closed shutter, noise leaves half of the pixels above the dark. A thick sample is black in most views.
  auto sorted = blackShares;
  const bool isMostlyBright = FindQuantile(sorted, 0.25) < 0.5;
  for (std::size_t view = 0; view < m_StackSize[2]; ++view)
    if (badShares[view] == 1 || (isMostlyBright && blackShares[view] > 0.95 && badShares[view] > 0.05))
      report.blankViews.push_back(view);
  return report;
}

} // namespace lamino
