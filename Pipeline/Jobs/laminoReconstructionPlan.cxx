#include "laminoReconstructionPlan.h"

#include "laminoDefaultVolume.h"
#include "laminoIteration.h"
#include "laminoJobOptions.h"
#include "laminoSupersampling.h"
#include "laminoVolumeGrid.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

std::array<double, 3> ToVolumeUnit(const Lengths & lengths, const Scan & scan)
{
  if (lengths.unit == LengthUnit::Millimetre && !scan.GetPixelSize())
    Fail("A length in mm needs the detector's pixel size. Give `pixel-size`.");
  const double scale = lengths.unit == LengthUnit::Pixel ? scan.GetPixelSize().value_or(1) : 1;
  return { lengths.values[0] * scale, lengths.values[1] * scale, lengths.values[2] * scale };
}

/** The default offset along z, in stored pixels. */
double ChooseHeight(const ReconstructionOptions & options, const CorrectedScan & views, const ReconstructionPlan & plan)
{
  if (!options.scan.rows || plan.geometry->GetVectors())
    return 0;
  const ProjectionImage & stack = *views.GetOutput();
  const double count = static_cast<double>(stack.GetLargestPossibleRegion().GetSize(1)) * stack.GetSpacing()[1] /
                       views.GetScan().GetPixelSize().value_or(1);
  const double shift = static_cast<double>(options.scan.rows->front()) + (count - 1) / 2 - plan.centerRow;
  // Rows are slices in tomography. A flat sample stays at z = 0, as long as the rows see that.
  const bool followsRows =
    std::abs(shift) > (count - 1) / 2 + 1e-6 || (!options.size && !IsFlatSample(plan.trajectory));
  return followsRows ? shift / std::cos(plan.geometry->GetTilt()) / plan.geometry->GetMagnification() : 0;
}

SweepRange CountValues(const SweepOptions & sweep)
{
  constexpr double maxValues = 10000;
  const auto [first, last, step] = sweep.range;
  // The margin keeps the last value in spite of rounding.
  const double count = std::floor((last - first) / step + 1e-6) + 1;
  if (!(count >= 1 && count <= maxValues) || !std::isfinite(step))
    Fail(fmt::format("A sweep's steps must lead from its first value to its last, in at most {} values.", maxValues));
  return { sweep.parameter, first, step, static_cast<std::size_t>(count) };
}

} // namespace

const std::map<std::string, SweepParameter> & GetSweepParametersByName()
{
  static const std::map<std::string, SweepParameter> parameters{ { "center", SweepParameter::Center },
                                                                 { "tilt", SweepParameter::Tilt },
                                                                 { "roll", SweepParameter::Roll } };
  return parameters;
}

bool ReconstructionOptions::IsAxisOpen() const
{
  const bool sweepsCenter = sweep && sweep->parameter == SweepParameter::Center;
  return axis.align || (!axis.center && !sweepsCenter && scan.beam.vectors.empty());
}

void Findings::ExpectBlank(const std::set<std::size_t> & views) const
{
  if (!std::includes(blankViews.begin(), blankViews.end(), views.begin(), views.end()))
    throw BlankViewsFound{ views };
}

ReconstructionPlan::ReconstructionPlan(const ReconstructionOptions & options,
                                       const CorrectedScan & views,
                                       const Findings & found)
  : findings(found)
  , sweep(options.sweep ? CountValues(*options.sweep) : SweepRange())
  , center(options.sweep && sweep.parameter == SweepParameter::Center
             ? sweep.GetValue(sweep.count / 2)
             : options.axis.center.value_or(views.GetStoredMiddle(0)))
  , centerRow(options.axis.centerRow.value_or(views.GetStoredMiddle(1)))
  , geometry(views.MakeGeometry(options.axis.GetTilt(options.scan.beam), options.axis.roll, center, centerRow))
  , trajectory(geometry->MakeTrajectory(*views.GetOutput()))
  , weights(trajectory, found.blankViews, found.sample.value_or(SampleExtent()))
{
  const Scan & scan = views.GetScan();
  const auto bin = static_cast<double>(options.corrections.bin) / geometry->GetMagnification();
  const Lengths voxelSize = options.voxelSize.value_or(Lengths{ { bin, bin, bin } });
  Lengths offset = options.offset.value_or(Lengths{ { 0, 0, ChooseHeight(options, views, *this) } });
  DefaultVolume usual(trajectory, weights, ToVolumeUnit(voxelSize, scan), ToVolumeUnit(offset, scan)[2]);

  // In tomography, the chosen rows are the chosen slices.
  const bool seeksSample = !options.size && !options.offset && !(options.sweep && options.sweep->height) &&
                           (!options.scan.rows || IsFlatSample(trajectory)) && DefaultVolume::MayMissSample(trajectory);
  followsSample = seeksSample && found.sample && usual.Hold(*found.sample);
  if (followsSample)
    offset.values[2] = usual.height / scan.GetPixelSize().value_or(1);
  needsSurvey = seeksSample || (options.iteration && options.iteration->padding != 0U) || IsAxisOffset(trajectory);
  for (const Trajectory & end : ListSweepEnds(views))
    needsSurvey = needsSurvey || IsAxisOffset(end);

  auto size = options.size.value_or(usual.size);
  auto middle = ToVolumeUnit(offset, scan);
  if (options.sweep)
    size[2] = 1;
  if (options.sweep && options.sweep->height)
    middle[2] = ToVolumeUnit({ { 0, 0, *options.sweep->height }, options.sweep->heightUnit }, scan)[2];
  grid = MakeVolumeGrid(size, ToVolumeUnit(voxelSize, scan), middle);
  matrices = trajectory.MapVoxels(*grid);

  ReconstructionOptions chosen = options;
  chosen.axis.tilt = geometry->GetTilt();
  chosen.axis.center =
    options.sweep && sweep.parameter == SweepParameter::Center ? std::nullopt : std::optional(center);
  if (chosen.iteration)
    chosen.iteration->solver.iterations = chosen.iteration->solver.CountIterations();
  Record text = MakeRecord(chosen);

  text.BeginDerived();
  const auto unlessGiven = [](auto & option, const auto & value) {
    option = option ? std::nullopt : std::optional(value);
  };
  chosen.scan.pixelSize = options.scan.pixelSize ? std::nullopt : scan.GetPixelSize();
  unlessGiven(chosen.axis.centerRow, centerRow);
  unlessGiven(chosen.size, size);
  unlessGiven(chosen.offset, offset);
  unlessGiven(chosen.voxelSize, voxelSize);
  WriteOptions(ListOptions(chosen), text, { "pixel-size", "center-row", "size", "offset", "voxel-size" });
  text.Add("found", options.axis.found);
  if (followsSample)
    text.Add("sample-heights",
             std::array{ std::round((*found.sample->heights)[0] / scan.GetPixelSize().value_or(1)) + 0,
                         std::round((*found.sample->heights)[1] / scan.GetPixelSize().value_or(1)) + 0 });
  if (!options.iteration && weights.overlap)
    text.Add("offset-axis", true);
  settings = text.GetText();
  ListWarnings(views);
  text.Add("warnings", warnings);
  record = text.GetText();
}

void ReconstructionPlan::ListWarnings(const CorrectedScan & views)
{
  warnings = views.GetWarnings();
  warnings.insert(warnings.end(), findings.warnings.begin(), findings.warnings.end());
  // The weights name what the angles lack, which a solver lacks too.
  warnings.insert(warnings.end(), weights.warnings.begin(), weights.warnings.end());
  if (const auto & blank = findings.blankViews; !blank.empty())
    warnings.push_back(fmt::format("{} blank views, from view {} to view {}, are left out.", blank.size(),
                                   *blank.begin(), *blank.rbegin()));
}

SweepRange ReconstructionPlan::ConvertSweep(const CorrectedScan & views) const
{
  if (sweep.parameter != SweepParameter::Center)
    return sweep;
  return { sweep.parameter, *views.MakeGeometry(0, 0, sweep.first, centerRow)->GetCenter(),
           sweep.step / static_cast<double>(views.GetCorrectionOptions().bin), sweep.count };
}

std::vector<Trajectory> ReconstructionPlan::ListSweepEnds(const CorrectedScan & views) const
{
  std::vector<Trajectory> ends;
  for (std::size_t end = 0; end < 2 && sweep.count > 0; ++end)
    ends.push_back(ConvertSweep(views).Apply(*geometry, end * (sweep.count - 1))->MakeTrajectory(*views.GetOutput()));
  return ends;
}

itk::ImageRegion<3> ReconstructionPlan::FindRows(const ReconstructionOptions & options,
                                                 const CorrectedScan & views,
                                                 const itk::ImageRegion<3> & voxels) const
{
  return CropToNeededRows(views.GetOutput()->GetLargestPossibleRegion(), matrices,
                          EncloseSamples(voxels, options.raysPerVoxel));
}

ReconstructionImageFilter::Pointer ReconstructionPlan::MakeFilter(
  const ReconstructionOptions & options,
  const CorrectedScan & views,
  std::vector<itk::ProcessObject::Pointer> & sources) const
{
  auto direct = FilteredBackprojectionImageFilter::New();
  if (options.sweep)
  {
    auto sweeper = SweepImageFilter::New();
    sweeper->SetRange(ConvertSweep(views));
    direct = sweeper;
  }
  direct->SetWindow(options.window);
  direct->SetRaysPerVoxelDimension(options.raysPerVoxel);
  ReconstructionImageFilter::Pointer filter = direct;
  if (options.iteration)
    filter = MakeSolverFilter(*options.iteration, views, sources);
  filter->SetInput(views.GetOutput());
  filter->SetGeometry(geometry);
  filter->SetVolumeGrid(grid);
  filter->SetSampleExtent(findings.sample.value_or(SampleExtent()));
  filter->SetSkippedViews(findings.blankViews);
  filter->UpdateOutputInformation();
  return filter;
}

} // namespace lamino
