#include "laminoReconstruction.h"

#include "laminoArithmetic.h"
#include "laminoBackprojector.h"
#include "laminoFilteredBackprojectionImageFilter.h"
#include "laminoFlatFieldCorrectionImageFilter.h"
#include "laminoHost.h"
#include "laminoVolumeGrid.h"

#include <fmt/core.h>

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
  , m_Scan(m_Options.scan)
{
  if (!m_Options.tilt)
    Fail("The tilt is required. Tomography has a tilt of 0.");
  const double pixelSize = m_Options.pixelSize.value_or(1);
  if (!(pixelSize >= 1e-9 && pixelSize <= 1e9))
    Fail(fmt::format("The pixel size is {} mm, but must be from 1e-9 to 1e9.", pixelSize));
  if (std::error_code ignored; std::filesystem::equivalent(m_Options.scan, m_Options.output, ignored))
    Fail(fmt::format("The output '{}' is the scan itself.", m_Options.output));
  if (!m_Options.lineIntegrals)
  {
    m_Flats = m_Scan.ReadFlats();
    m_Darks = m_Scan.ReadDarks();
    if (!m_Flats)
      Fail(fmt::format("'{}' has no flats in {}. If its data are corrected already, use --line-integrals.",
                       m_Options.scan, exchange::Flats));
  }

  m_Geometry->SetTilt(*m_Options.tilt);
  m_Geometry->SetRoll(m_Options.roll);
  m_Geometry->SetCenter(m_Options.center);
  m_Geometry->SetCenterRow(m_Options.centerRow);
  m_Geometry->SetAngles(m_Scan.GetAngles());

  const auto views = m_Scan.ReadViews(pixelSize);
  views->UpdateOutputInformation();
  const auto voxelSize = ToVolumeUnit(m_Options.voxelSize);
  const auto defaultSize = GetDefaultVolumeSize(*m_Geometry, *views->GetOutput(), voxelSize);
  m_Grid = MakeVolumeGrid(m_Options.size.value_or(defaultSize), voxelSize, ToVolumeUnit(m_Options.offset));
  if (!IsSeen(views->GetOutput()->GetLargestPossibleRegion(),
              m_Geometry->ComputeViewMatrices(*views->GetOutput(), *m_Grid), m_Grid->GetLargestPossibleRegion()))
    Fail("No view sees any of the volume. Check the centre, the centre row and the offset.");
  m_Writer.emplace(VolumeWriter::Options{ m_Options.output, m_Options.preview, m_Options.overwrite,
                                          m_Options.pixelSize ? LengthUnit::Millimetre : LengthUnit::Pixel },
                   *m_Grid);
}

std::array<double, 3> Reconstruction::ToVolumeUnit(const Lengths & lengths) const
{
  if (lengths.unit == LengthUnit::Millimetre && !m_Options.pixelSize)
    Fail("A length in mm needs the detector's pixel size. Give --pixel-size.");
  const double scale = lengths.unit == LengthUnit::Pixel ? m_Options.pixelSize.value_or(1) : 1;
  return { lengths.values[0] * scale, lengths.values[1] * scale, lengths.values[2] * scale };
}

Reconstruction::Report Reconstruction::Run(const Device::Pointer & device, const ProgressCallback & progress)
{
  return m_Scan.HasUnsigned16BitViews() ? RunAs<std::uint16_t>(device, progress) : RunAs<float>(device, progress);
}

template <typename TPixel>
Reconstruction::Report Reconstruction::RunAs(const Device::Pointer & device, const ProgressCallback & progress)
{
  const auto views = m_Scan.ReadViews<TPixel>(m_Options.pixelSize.value_or(1));
  auto correct = FlatFieldCorrectionImageFilter<itk::Image<TPixel, 3>, ProjectionImage>::New();
  correct->SetDevice(device);
  correct->SetInput(views->GetOutput());
  correct->SetInputIsLineIntegrals(m_Options.lineIntegrals);
  if (m_Flats)
    correct->SetFlats(m_Flats->GetOutput());
  if (m_Darks)
    correct->SetDarks(m_Darks->GetOutput());

  auto reconstruct = FilteredBackprojectionImageFilter::New();
  reconstruct->SetDevice(device);
  reconstruct->SetInput(correct->GetOutput());
  reconstruct->SetGeometry(m_Geometry);
  reconstruct->SetVolumeGrid(m_Grid);
  reconstruct->SetWindow(m_Options.window);

  const auto size = m_Grid->GetLargestPossibleRegion().GetSize();
  if (progress)
    reconstruct->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) {
      const auto & slab = reconstruct->GetOutput()->GetRequestedRegion();
      progress(
        (static_cast<double>(slab.GetIndex(2)) + reconstruct->GetProgress() * static_cast<double>(slab.GetSize(2))) /
        static_cast<double>(size[2]));
    });
  const std::size_t slicesPerSlab = ChooseSlicesPerSlab(device->GetInfo(), size);

  // Blank views, as in an aborted scan, show only once they are read. The first slab is then made again without them.
  reconstruct->GetOutput()->SetRequestedRegion(itk::Size<3>{ { size[0], size[1], slicesPerSlab } });
  reconstruct->UpdateOnDevice();
  const auto blankViews = correct->GetBadPixelReport().blankViews;
  if (blankViews.size() == m_Scan.GetSize()[2])
    Fail(fmt::format(
      "'{}' has no usable pixel where the volume projects: {}.", m_Options.scan,
      m_Options.lineIntegrals
        ? "none is finite"
        : "none is finite and above its dark in both the views and the flats. Corrected data need --line-integrals"));
  if (!blankViews.empty())
    reconstruct->SetSkippedViews({ blankViews.begin(), blankViews.end() });

  m_Writer->Write(reconstruct->GetOutput(), slicesPerSlab);
  Report report{ correct->GetBadPixelReport(), DivideRoundingUp(size[2], slicesPerSlab) };
  report.badPixels.blankViews = blankViews;
  // The last chance to stop.
  if (progress)
    progress(1);
  m_Writer->Commit();
  return report;
}

} // namespace lamino
