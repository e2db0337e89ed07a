#include "laminoReconstruction.h"

#include "laminoArithmetic.h"
#include "laminoBackprojector.h"
#include "laminoFilteredBackprojectionImageFilter.h"

#include "laminoHost.h"
#include "laminoVolumeGrid.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

/** As many slices as fit in a safe share of the device's and the host's memory. */
std::size_t ChooseSlicesPerSlab(const DeviceInfo & device, const itk::Size<3> & size)
{
  const std::size_t budget = std::min({ device.maxAllocation, device.globalMemory / 2, GetHostMemory() / 4 });
  const std::size_t sliceBytes = size[0] * size[1] * sizeof(float);
  if (sliceBytes > budget)
    Fail(fmt::format("One slice of {} x {} voxels takes {}, past the limit of {} on '{}'.", size[0], size[1],
                     FormatBytes(static_cast<double>(sliceBytes)), FormatBytes(static_cast<double>(budget)),
                     device.name));
  return EvenPartSize(size[2], budget / sliceBytes);
}

} // namespace

Reconstruction::Reconstruction(Options options)
  : m_Options(std::move(options))
  , m_Views(m_Options.scan, m_Options.corrections)
{
  if (!m_Options.tilt)
    Fail("The tilt is required. Tomography has a tilt of 0.");
  for (const std::string & output : { m_Options.output, m_Options.preview })
    if (m_Views.GetScan().UsesFile(output))
      Fail(fmt::format("The output '{}' is the scan itself, or a part of it.", output));
  m_Options.center = m_Options.center.value_or(m_Views.GetStoredMiddle(0));
  m_Options.centerRow = m_Options.centerRow.value_or(m_Views.GetStoredMiddle(1));
  m_Geometry = m_Views.MakeGeometry(*m_Options.tilt, m_Options.roll, *m_Options.center, *m_Options.centerRow);

  const ProjectionImage & views = *m_Views.GetOutput();
  const auto bin = static_cast<double>(m_Options.corrections.bin);
  m_Options.voxelSize = m_Options.voxelSize.value_or(Lengths{ { bin, bin, bin } });
  m_Options.offset = m_Options.offset.value_or(Lengths{ { 0, 0, ChooseHeight() } });
  const auto voxelSize = ToVolumeUnit(*m_Options.voxelSize);
  m_Options.size = m_Options.size.value_or(GetDefaultVolumeSize(*m_Geometry, views, voxelSize));
  m_Grid = MakeVolumeGrid(*m_Options.size, voxelSize, ToVolumeUnit(*m_Options.offset));
  if (!IsSeen(views.GetLargestPossibleRegion(), m_Geometry->ComputeViewMatrices(views, *m_Grid),
              m_Grid->GetLargestPossibleRegion()))
    Fail("No view sees any of the volume. Check the centre, the centre row and the offset.");
  m_Writer.emplace(VolumeWriter::Options{ m_Options.output, m_Options.preview, m_Options.overwrite,
                                          m_Views.GetScan().GetPixelSize() ? LengthUnit::Millimetre : LengthUnit::Pixel,
                                          MakeRecord() },
                   *m_Grid);
}

double Reconstruction::ChooseHeight() const
{
  if (!m_Options.scan.rows)
    return 0;
  const auto first = static_cast<double>(m_Options.scan.rows->front());
  const double count = static_cast<double>(m_Views.GetOutput()->GetLargestPossibleRegion().GetSize(1)) *
                       m_Views.GetOutput()->GetSpacing()[1] / m_Views.GetScan().GetPixelSize().value_or(1);
  const double shift = first + (count - 1) / 2 - *m_Options.centerRow;
  // Rows are slices in tomography. A flat sample stays at z = 0, as long as the rows see that.
  const bool followsRows = std::abs(shift) > count / 2 || (!m_Options.size && !IsFlatSample(*m_Geometry));
  return followsRows ? shift / std::cos(*m_Options.tilt) : 0;
}

std::array<double, 3> Reconstruction::ToVolumeUnit(const Lengths & lengths) const
{
  const auto pixelSize = m_Views.GetScan().GetPixelSize();
  if (lengths.unit == LengthUnit::Millimetre && !pixelSize)
    Fail("A length in mm needs the detector's pixel size. Give --pixel-size.");
  const double scale = lengths.unit == LengthUnit::Pixel ? pixelSize.value_or(1) : 1;
  return { lengths.values[0] * scale, lengths.values[1] * scale, lengths.values[2] * scale };
}

std::string Reconstruction::MakeRecord() const
{
  Record record;
  m_Views.AddTo(record);
  record.AddAngle("tilt", *m_Options.tilt);
  record.AddAngle("roll", m_Options.roll);
  record.Add("center", m_Options.center);
  record.Add("center-row", m_Options.centerRow);
  const auto & size = *m_Options.size;
  record.Add("size", std::array{ size[0], size[1], size[2] });
  for (const auto & [key, lengths] :
       { std::pair("offset", *m_Options.offset), std::pair("voxel-size", *m_Options.voxelSize) })
    if (lengths.unit == LengthUnit::Pixel)
      record.Add(key, lengths.values);
    else
      record.Add(key, fmt::format("{}mm", fmt::join(lengths.values, ",")));
  record.Add("filter", FindName(GetRampWindowsByName(), m_Options.window));
  return record.GetText();
}

Reconstruction::Report Reconstruction::Run(const Device::Pointer & device, const ProgressCallback & progress)
{
  m_Views.SetDevice(device);
  // The pass that finds rings comes first, and its share of the time is only a guess.
  const double ringShare = m_Options.corrections.rings ? 0.1 : 0;
  if (progress)
    m_Views.ObserveRingPass([=](double fraction) { progress(ringShare * fraction); });

  auto reconstruct = FilteredBackprojectionImageFilter::New();
  reconstruct->SetDevice(device);
  reconstruct->SetInput(m_Views.GetOutput());
  reconstruct->SetGeometry(m_Geometry);
  reconstruct->SetVolumeGrid(m_Grid);
  reconstruct->SetWindow(m_Options.window);

  const auto size = m_Grid->GetLargestPossibleRegion().GetSize();
  if (progress)
    reconstruct->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) {
      const auto & slab = reconstruct->GetOutput()->GetRequestedRegion();
      const double slices =
        static_cast<double>(slab.GetIndex(2)) + reconstruct->GetProgress() * static_cast<double>(slab.GetSize(2));
      progress(slices > 0 ? ringShare + (1 - ringShare) * slices / static_cast<double>(size[2]) : 0);
    });
  const std::size_t slicesPerSlab = ChooseSlicesPerSlab(device->GetInfo(), size);

  // Blank views, as in an aborted scan, show only once they are read. The first slab is then made again without them.
  reconstruct->GetOutput()->SetRequestedRegion(itk::Size<3>{ { size[0], size[1], slicesPerSlab } });
  reconstruct->UpdateOnDevice();
  const auto blankViews = m_Views.GetBadPixelReport().blankViews;
  if (blankViews.size() == m_Geometry->GetAngles().size())
    Fail(fmt::format(
      "'{}' has no usable pixel where the volume projects: {}.", m_Options.scan.path,
      m_Options.corrections.lineIntegrals
        ? "none is finite"
        : "none is finite and above its dark in both the views and the flats. Corrected data need --line-integrals"));
  if (!blankViews.empty())
    reconstruct->SetSkippedViews({ blankViews.begin(), blankViews.end() });

  m_Writer->Write(reconstruct->GetOutput(), slicesPerSlab);
  Report report{ m_Views.GetBadPixelReport(), DivideRoundingUp(size[2], slicesPerSlab) };
  report.badPixels.blankViews = blankViews;
  // The last chance to stop.
  if (progress)
    progress(1);
  m_Writer->Commit();
  return report;
}

} // namespace lamino
