#include "laminoFlatFieldCorrector.h"

#include "laminoArithmetic.h"
#include "laminoTransfer.h"

#include <algorithm>

namespace lamino
{

FlatFieldCorrector::FlatFieldCorrector(Device::Pointer device,
                                       const std::type_info & pixel,
                                       const std::type_info & reference,
                                       const std::array<std::size_t, 3> & stackSize,
                                       bool isLineIntegrals)
  : m_Device(std::move(device))
  , m_Source(ProgramSource::Library("FlatField.cl"))
  , m_StackSize(stackSize)
  , m_ReplacedPerRow(m_Device, stackSize[1] * stackSize[2] * sizeof(cl_uint))
  , m_IsRowProcessed(stackSize[1] * stackSize[2])
{
  m_Source.DefineType("PIXEL", pixel)
    .DefineType("REFERENCE", reference)
    .Define("LINE_INTEGRALS", isLineIntegrals)
    .Define("REACH", ToInt(Reach))
    .DefineLanes(m_Device->GetInfo().vectorWidth);
  m_ReplacedPerRow.FillWithZeros();
}

void FlatFieldCorrector::SetReferences(const Buffer & flats,
                                       std::size_t flatCount,
                                       const Buffer & darks,
                                       std::size_t darkCount)
{
  const cl_ulong frameSize = m_StackSize[0] * m_StackSize[1];
  m_Dark = Buffer(m_Device, frameSize * sizeof(float));
  m_Range = Buffer(m_Device, frameSize * sizeof(float));
  Kernel(m_Device, m_Source, "average_references")
    .Run({ frameSize }, flats, ToInt(flatCount), darks, ToInt(darkCount), frameSize, m_Dark, m_Range);
}

Buffer FlatFieldCorrector::Correct(const Buffer & counts, const Band & input, const Band & output)
{
  const std::size_t width = m_StackSize[0];
  Buffer corrected(m_Device, width * output.rows * output.views * sizeof(float));
  const ByteBox counters{ { m_StackSize[1] * sizeof(cl_uint), m_StackSize[2], 1 },
                          { output.firstRow * sizeof(cl_uint), output.firstView, 0 },
                          { output.rows * sizeof(cl_uint), output.views, 1 } };
  const Buffer replaced(m_Device, counters.GetBytes());
  replaced.FillWithZeros();
  Kernel(m_Device, m_Source, "correct")
    .RunShaped({ DivideRoundingUp(width, m_Device->GetInfo().vectorWidth), output.rows, output.views }, { 64, 4, 1 },
               counts, ToInt(width), ToInt(input.rows), m_Dark, m_Range,
               cl_ulong{ m_Dark ? input.firstRow * width : 0 }, ToInt(output.firstRow - input.firstRow),
               ToInt(output.rows), corrected, replaced);
  CopyBox(replaced, counters.Packed(), m_ReplacedPerRow, counters);
  for (std::size_t view = output.firstView; view < output.firstView + output.views; ++view)
    std::fill_n(m_IsRowProcessed.begin() + static_cast<std::ptrdiff_t>(view * m_StackSize[1] + output.firstRow),
                output.rows, true);
  return corrected;
}

BadPixelReport FlatFieldCorrector::MakeReport() const
{
  std::vector<cl_uint> counts(m_IsRowProcessed.size());
  Download(m_ReplacedPerRow, counts.data(), ByteBox::Whole(m_ReplacedPerRow.GetSize()));
  BadPixelReport report;
  for (std::size_t view = 0; view < m_StackSize[2]; ++view)
  {
    std::size_t processed = 0;
    std::size_t replaced = 0;
    for (std::size_t row = view * m_StackSize[1]; row < (view + 1) * m_StackSize[1]; ++row)
    {
      processed += m_IsRowProcessed[row] ? m_StackSize[0] : 0;
      replaced += counts[row];
    }
    report.processedPixels += processed;
    report.replacedPixels += replaced;
    if (processed != 0 && replaced == processed)
      report.blankViews.push_back(view);
  }
  return report;
}

} // namespace lamino
