#include "laminoFlatFieldCorrector.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoStatistics.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>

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
                                       Views views,
                                       std::optional<OpenBeam> beam)
  : m_Device(std::move(device))
  , m_Source(ProgramSource::Library("FlatField.cl"))
  , m_Views(std::move(views))
  , m_Beam(std::move(beam))
  , m_CountersPerRow(m_Device, m_Views.size[1] * m_Views.size[2] * sizeof(cl_uint2))
  , m_IsRowProcessed(m_Views.size[1] * m_Views.size[2])
{
  VerifyExposures(m_Views.exposures, m_Views.size[2], "views");
  if (const auto & air = m_Views.airColumns; air && (air->front() >= air->back() || air->back() > m_Views.size[0]))
    Fail(fmt::format("The air columns {},{} are no range within the views' 0,{}.", air->front(), air->back(),
                     m_Views.size[0]));
  m_Source.DefineType("PIXEL", pixel)
    .Define("HAS_FLATS", m_Beam.has_value())
    .Define("LINE_INTEGRALS", m_Views.areLineIntegrals)
    .DefineFloat("SATURATION", std::fmin(m_Views.saturation, FLT_MAX))
    .Define("PROBE_STEP", ProbeStep)
    .Define("ROWS", RowsPerItem)
    .Define("REACH", Reach)
    .DefineLanes(m_Device->GetInfo().vectorWidth);
  m_CountersPerRow.FillWithZeros();
}

Buffer FlatFieldCorrector::Correct(const Buffer & counts, const Band & input, const Band & output)
{
  const std::size_t width = m_Views.size[0];
  Buffer corrected(m_Device, width * output.rows * output.views * sizeof(float));
  const ByteBox counters{ { m_Views.size[1] * sizeof(cl_uint2), m_Views.size[2], 1 },
                          { output.firstRow * sizeof(cl_uint2), output.firstView, 0 },
                          { output.rows * sizeof(cl_uint2), output.views, 1 } };
  const Buffer replaced(m_Device, counters.GetBytes());
  replaced.FillWithZeros();
  std::vector<cl_float2> table;
  for (std::size_t view = output.firstView; view < output.firstView + output.views; ++view)
    table.push_back({ { static_cast<float>(m_Beam ? m_Beam->Locate(static_cast<double>(view)) : 0),
                        static_cast<float>(m_Views.exposures.empty() ? 0 : std::log(m_Views.exposures[view])) } });
  const Buffer beams = UploadTable(m_Device, table);
  const auto runOnViews = [&](const char * name, const cl::NDRange & items, const WorkShape & shape,
                              const auto &... more) {
    Kernel(m_Device, m_Source, name)
      .RunShaped(items, shape, counts, ToInt(width), ToInt(input.rows), m_Beam ? m_Beam->GetDark() : Buffer(),
                 m_Beam ? m_Beam->GetRanges() : Buffer(), cl_ulong{ width * m_Views.size[1] },
                 cl_ulong{ m_Beam ? input.firstRow * width : 0 }, beams, more...);
  };
  if (const auto & air = m_Views.airColumns)
  {
    const Buffer sums(m_Device, input.rows * output.views * sizeof(cl_float2));
    runOnViews("sum_air", { input.rows, output.views }, { 64, 1, 1 },
               cl_int2{ { ToInt(air->front()), ToInt(air->back()) } }, sums);
    Kernel(m_Device, m_Source, "shift_to_air")
      .Run({ output.views }, sums, ToInt(input.rows), ToInt(output.views), beams);
  }
  runOnViews("correct",
             { DivideRoundingUp(width, m_Device->GetInfo().vectorWidth), DivideRoundingUp(output.rows, RowsPerItem),
               output.views },
             m_Device->GetInfo().GetShape("flat-field", { 64, 2, 1 }), ToInt(output.firstRow - input.firstRow),
             ToInt(output.rows), corrected, replaced);
  CopyBox(replaced, counters.Packed(), m_CountersPerRow, counters);
  for (std::size_t view = output.firstView; view < output.firstView + output.views; ++view)
    std::fill_n(m_IsRowProcessed.begin() + static_cast<std::ptrdiff_t>(view * m_Views.size[1] + output.firstRow),
                output.rows, true);
  return corrected;
}

BadPixelReport FlatFieldCorrector::MakeReport() const
{
  const auto [width, height, views] = m_Views.size;
  const auto counts = DownloadTable<cl_uint2>(m_CountersPerRow);
  BadPixelReport report;
  std::vector<double> badShares(views);
  std::vector<double> blackShares(views);
  for (std::size_t view = 0; view < views; ++view)
  {
    std::size_t rows = 0;
    std::size_t replaced = 0;
    for (std::size_t row = view * height; row < (view + 1) * height; ++row)
    {
      rows += m_IsRowProcessed[row] ? 1 : 0;
      replaced += counts[row].s[0];
      blackShares[view] += counts[row].s[1];
    }
    report.processedPixels += rows * width;
    report.replacedPixels += replaced;
    badShares[view] = static_cast<double>(replaced) / static_cast<double>(std::max<std::size_t>(rows, 1) * width);
    blackShares[view] /= static_cast<double>(std::max<std::size_t>(rows, 1) * DivideRoundingUp(width, ProbeStep));
  }
  // Behind a closed shutter, noise leaves half of the pixels above the dark. A thick sample is black in most views.
  const bool isMostlyBright = FindQuantile(blackShares, 0.25) < 0.5;
  for (std::size_t view = 0; view < views; ++view)
    if (badShares[view] == 1 || (isMostlyBright && blackShares[view] > 0.95 && badShares[view] > 0.05))
      report.blankViews.push_back(view);
  return report;
}

} // namespace lamino
