#include "laminoReconstruction.h"

#include "laminoArithmetic.h"

#include "laminoHost.h"
#include "laminoRayProjector.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

/** As many slices as fit in a safe share of the device's and the host's memory. */
std::size_t ChooseSlicesPerSlab(const DeviceInfo & device, const itk::Size<3> & size, std::size_t copies)
{
  const std::size_t budget = std::min({ device.maxAllocation, device.globalMemory / 2 / copies, GetHostMemory() / 4 });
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
  SpreadSamples(m_Options.raysPerVoxel);
  if (m_Options.iteration && (m_Options.sweep || m_Options.window != RampWindow::Ramp || m_Options.raysPerVoxel != 1))
    Fail("Sweeps, --filter and --rays-per-voxel are for filtered backprojection only.");
  for (const std::string & output : { m_Options.output, m_Options.preview })
    if (m_Views.GetScan().UsesFile(output))
      Fail(fmt::format("The output '{}' is the scan itself, or a part of it.", output));
  // Also with the axis still open, so that bad options are refused before any work.
  Prepare();
}

bool Reconstruction::IsAxisOpen() const
{
  const bool sweepsCenter = m_Options.sweep && m_Options.sweep->parameter == SweepParameter::Center;
  return m_Options.axis.align || (!m_Options.axis.center && !sweepsCenter && m_Options.scan.beam.vectors.empty());
}

void Reconstruction::Prepare()
{
  const ReconstructionPlan & plan = m_Plan.emplace(m_Options, m_Views);
  auto direct = FilteredBackprojectionImageFilter::New();
  Geometry::Pointer typical = plan.geometry;
  if (m_Options.sweep)
  {
    SweepRange range = plan.sweep;
    if (range.parameter == SweepParameter::Center)
    {
      const auto at = [&](double center) {
        return m_Views.MakeGeometry(typical->GetTilt(), typical->GetRoll(), center, plan.centerRow);
      };
      range.first = *at(plan.sweep.first)->GetCenter();
      range.step /= static_cast<double>(m_Options.corrections.bin);
      typical = at(plan.sweep.GetValue(range.count / 2));
    }
    auto sweep = SweepImageFilter::New();
    sweep->SetRange(range);
    direct = sweep;
  }
  direct->SetWindow(m_Options.window);
  direct->SetRaysPerVoxelDimension(m_Options.raysPerVoxel);
  m_Filter = direct;
  if (m_Options.iteration)
    m_Filter = m_Options.iteration->MakeFilter(m_Views, m_Sources);
  const ProjectionImage & views = *m_Views.GetOutput();
  const auto matrices = typical->ComputeViewMatrices(views, *plan.grid);
  VerifyProjectable(matrices, plan.grid->GetLargestPossibleRegion());
  if (!IsAxisOpen() && !IsSeen(views.GetLargestPossibleRegion(), matrices, plan.grid->GetLargestPossibleRegion()))
    Fail("No view sees any of the volume. Check the centre, the centre row and the offset.");
  m_Filter->SetInput(&views);
  m_Filter->SetGeometry(plan.geometry);
  m_Filter->SetVolumeGrid(plan.grid);

  m_Filter->UpdateOutputInformation();
  const LengthUnit unit = m_Views.GetScan().GetPixelSize() ? LengthUnit::Millimetre : LengthUnit::Pixel;
  m_Writer.emplace(VolumeWriter::Options{ m_Options.output, m_Options.preview, m_Options.overwrite, unit, plan.record,
                                          LabelValues(plan.sweep) },
                   *m_Filter->GetOutput());
}

std::optional<Alignment> Reconstruction::FindAxis(const Device::Pointer & device, const ProgressCallback & progress)
{
  if (!IsAxisOpen())
    return std::nullopt;
  try
  {
    const Alignment found = AlignScan(m_Views, m_Options.axis, device, progress);
    m_Options.axis = { found.tilt.value, found.roll.value, found.center.value, m_Options.axis.centerRow, false };
    Prepare();
    return found;
  }
  catch (const Undecided & error)
  {
    throw Undecided(fmt::format("{} {}", error.GetDescription(),
                                m_Options.axis.align ? "Leave out --align."
                                                     : "To go on, give --center, or try some with 'lamino sweep'."));
  }
}

Reconstruction::Report Reconstruction::Run(const Device::Pointer & device, const ProgressCallback & progress)
{
  FindAxis(device, progress ? ProgressCallback([&](double /*fraction*/) { progress(0); }) : nullptr);
  m_Views.SetDevice(device);
  m_Filter->SetDevice(device);
  // The pass that finds rings comes first, and its share of the time is only a guess.
  const double ringShare = m_Options.corrections.rings ? 0.1 : 0;
  m_Views.ObserveRingPass(progress ? ProgressCallback([=](double fraction) { progress(ringShare * fraction); })
                                   : nullptr);
  const auto size = m_Filter->GetOutput()->GetLargestPossibleRegion().GetSize();
  if (progress)
    m_Filter->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) {
      const auto & slab = m_Filter->GetOutput()->GetRequestedRegion();
      const double slices =
        static_cast<double>(slab.GetIndex(2)) + m_Filter->GetProgress() * static_cast<double>(slab.GetSize(2));
      progress(slices > 0 ? ringShare + (1 - ringShare) * slices / static_cast<double>(size[2]) : 0);
    });
  const std::size_t slicesPerSlab =
    m_Options.iteration ? size[2] : ChooseSlicesPerSlab(device->GetInfo(), size, m_Options.sweep ? 2 : 1);

  // Blank views, as in an aborted scan, show only once they are read. The first slab is then made again without them.
  m_Filter->GetOutput()->SetRequestedRegion(itk::Size<3>{ { size[0], size[1], slicesPerSlab } });
  m_Filter->UpdateOnDevice();
  const auto blankViews = m_Views.FindBlankViews();
  if (!blankViews.empty())
    m_Filter->SetSkippedViews(blankViews);

  m_Writer->Write(m_Filter->GetOutput(), slicesPerSlab);
  Report report{ m_Views.GetBadPixelReport(), DivideRoundingUp(size[2], slicesPerSlab), {} };
  report.badPixels.blankViews.assign(blankViews.begin(), blankViews.end());
  if (const auto * sweep = dynamic_cast<const SweepImageFilter *>(m_Filter.GetPointer()))
    report.scores = sweep->GetScores();
  if (const auto * solver = dynamic_cast<const IterativeReconstructionImageFilter *>(m_Filter.GetPointer()))
    std::tie(report.iterations, report.residual, report.padding) =
      std::tuple(solver->GetIteration(), solver->GetResidual(), solver->GetUsedPadding());
  // The last chance to stop.
  if (progress)
    progress(1);
  m_Writer->Commit();
  return report;
}

std::vector<std::string> LabelValues(const SweepRange & range)
{
  std::vector<std::string> labels;
  for (std::size_t index = 0; index < range.count; ++index)
  {
    const double value = range.GetValue(index);
    labels.push_back(
      fmt::format("{:.9g}", ToRoundDegrees(range.parameter == SweepParameter::Center ? Radians(value) : value)));
  }
  return labels;
}

} // namespace lamino
