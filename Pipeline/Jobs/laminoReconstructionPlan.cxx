#include "laminoReconstructionPlan.h"

#include "laminoDefaultVolume.h"
#include "laminoJobOptions.h"
#include "laminoStageMotion.h"
#include "laminoVolumeGrid.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

std::array<double, 3> ToVolumeUnit(const Lengths & lengths, const Scan & scan)
{
  return lengths.ToVolumeUnit(scan.GetPixelSize());
}

double RoundToSixDigits(double value)
{
  return ParseNumber<double>(fmt::format("{:.6g}", value));
}

} // namespace

std::array<double, 3> Lengths::ToVolumeUnit(const std::optional<double> & pixelSize) const
{
  if (unit == LengthUnit::Millimetre && !pixelSize)
    Fail("A length in mm needs the detector's pixel size. Give `pixel-size`.");
  const double scale = unit == LengthUnit::Pixel ? pixelSize.value_or(1) : 1;
  return { values[0] * scale, values[1] * scale, values[2] * scale };
}

Lengths ReconstructionOptions::ChooseVoxelSize(double magnification) const
{
  const auto bin = static_cast<double>(corrections.bin) / magnification;
  return voxelSize.value_or(Lengths{ { bin, bin, bin } });
}

bool ReconstructionOptions::IsCenterOpen() const
{
  // The search for the shifts or the plane needs the true centre, also for a sweep of centres.
  const bool sweepsCenter = sweep && sweep->parameter == SweepParameter::Center && !axis.motion && !axis.level;
  return axis.align || (!axis.center && !sweepsCenter && scan.beam.vectors.empty());
}

void Findings::ExpectBlank(const std::set<std::size_t> & views) const
{
  if (!std::ranges::includes(blankViews, views))
    throw BlankViewsFound{ views };
}

/** The default offset along z, in widths of a stored column. */
double ReconstructionPlan::ChooseHeight() const
{
  if (!options.scan.rows || geometry->GetVectors())
    return 0;
  const ProjectionImage & stack = *views.GetOutput();
  const auto [width, height] = views.GetScan().GetSpacing();
  const double count =
    static_cast<double>(stack.GetLargestPossibleRegion().GetSize(1)) * stack.GetSpacing()[1] / height;
  const double shift = static_cast<double>(options.scan.rows->front()) + (count - 1) / 2 - centerRow;
  // Rows are slices in tomography. A flat sample stays at z = 0, as long as the rows see that.
  const bool followsRows = std::abs(shift) > (count - 1) / 2 + 1e-6 || (!options.size && !IsFlatSample(trajectory));
  return followsRows ? shift * (height / width) / std::cos(geometry->GetTilt()) / geometry->GetMagnification() : 0;
}

ReconstructionPlan::ReconstructionPlan(const ReconstructionOptions & given,
                                       const CorrectedScan & scanViews,
                                       const Reconstructor & chosen,
                                       Findings found)
  : options(given)
  , views(scanViews)
  , algorithm(chosen)
  , findings(std::move(found))
  , center(algorithm.center.value_or(options.axis.center.value_or(views.GetStoredMiddle(0))))
  , centerRow(options.axis.centerRow.value_or(views.GetStoredMiddle(1)))
  , geometry(views.MakeGeometry(options.axis.GetTilt(options.scan.beam), options.axis.roll, center, centerRow))
  , trajectory(geometry->MakeTrajectory(*views.GetOutput()))
  , weights(trajectory, findings.blankViews, findings.sample.value_or(SampleExtent()))
{
  const Scan & scan = views.GetScan();
  const Lengths voxelSize = options.ChooseVoxelSize(geometry->GetMagnification());
  Lengths offset = options.offset.value_or(Lengths{ { 0, 0, ChooseHeight() } });
  DefaultVolume usual(trajectory, weights, ToVolumeUnit(voxelSize, scan), ToVolumeUnit(offset, scan)[2]);

  // In tomography, the chosen rows are the chosen slices.
  const bool seeksSample = !options.size && !options.offset && !algorithm.height &&
                           (!options.scan.rows || IsFlatSample(trajectory)) && DefaultVolume::MayMissSample(trajectory);
  followsSample = seeksSample && findings.sample && usual.Hold(*findings.sample);
  if (followsSample)
    offset.values[2] = usual.height / scan.GetPixelSize().value_or(1);
  needsSurvey = seeksSample || algorithm.needsSurvey || IsAxisOffset(trajectory);
  for (const Trajectory & end : algorithm.ListVariants(*this))
    needsSurvey = needsSurvey || IsAxisOffset(end);

  const double leastSlices =
    std::ceil(options.leastDepth.value_or(0) * scan.GetPixelSize().value_or(1) / ToVolumeUnit(voxelSize, scan)[2]);
  usual.size[2] = std::max(usual.size[2], static_cast<std::size_t>(std::fmin(std::fmax(leastSlices, 0), 1e9)));
  auto size = options.size.value_or(usual.size);
  auto middle = ToVolumeUnit(offset, scan);
  size[2] = algorithm.labels.empty() ? size[2] : 1;
  if (algorithm.height)
    middle[2] = ToVolumeUnit(*algorithm.height, scan)[2];
  grid = MakeVolumeGrid(size, ToVolumeUnit(voxelSize, scan), middle, options.rotation);
  matrices = GetFiltered().MapVoxels(*grid);
  ListWarnings();
  WriteRecord(voxelSize, offset);
}

void ReconstructionPlan::WriteRecord(const Lengths & voxelSize, const Lengths & offset)
{
  const Scan & scan = views.GetScan();
  ReconstructionOptions chosen = options;
  chosen.axis.tilt = geometry->GetTilt();
  chosen.axis.center = algorithm.center ? std::nullopt : std::optional(center);
  if (chosen.iteration)
    chosen.iteration->solver.iterations = chosen.iteration->solver.CountIterations();
  Record text = MakeRecord(chosen);

  text.BeginDerived();
  const auto unlessGiven = [](auto & option, const auto & value) {
    option = option ? std::nullopt : std::optional(value);
  };
  chosen.scan.pixelSize = options.scan.pixelSize ? std::nullopt : scan.GetPixelSize();
  chosen.scan.pixelHeight = scan.GetSpacing()[1];
  unlessGiven(chosen.axis.centerRow, centerRow);
  unlessGiven(chosen.size, grid->GetLargestPossibleRegion().GetSize());
  unlessGiven(chosen.offset, offset);
  unlessGiven(chosen.voxelSize, voxelSize);
  WriteOptions(ListOptions(chosen), text, { "pixel-size", "center-row", "size", "offset", "voxel-size" });
  text.Add("found", options.axis.found);
  if (followsSample)
    text.Add("sample-heights",
             std::array{ std::round((*findings.sample->heights)[0] / scan.GetPixelSize().value_or(1)) + 0,
                         std::round((*findings.sample->heights)[1] / scan.GetPixelSize().value_or(1)) + 0 });
  if (algorithm.weighsViews && weights.overlap)
    text.Add("offset-axis", true);
  text.Add("stage", views.GetStage().LocateOrigin(geometry->GetTilt(), geometry->GetRoll(), { center, centerRow }));
  RecordField(text);
  settings = text.GetText();
  text.Add("warnings", warnings);
  record = text.GetText();
}

double ReconstructionPlan::FindMeasuredRadius(double height) const
{
  return weights.overlap ? FindSeenRadius(weights.GetFiltered(trajectory).matrices, weights.overlap->widened, height)
                         : FindSeenRadius(trajectory.matrices, trajectory.stack, height);
}

void ReconstructionPlan::RecordField(Record & text) const
{
  const auto [lowest, highest] = GetHeights(*grid);
  std::array<double, 5> radii{};
  for (std::size_t step = 0; step < radii.size(); ++step)
    radii[step] = RoundToSixDigits(FindMeasuredRadius(lowest + (highest - lowest) * static_cast<double>(step) / 4));
  text.Add("field-heights", std::array{ RoundToSixDigits(lowest), RoundToSixDigits(highest) });
  text.Add("field-radii", radii);
}

void ReconstructionPlan::ListWarnings()
{
  warnings = views.GetWarnings();
  warnings.insert(warnings.end(), findings.warnings.begin(), findings.warnings.end());
  // The weights name what the angles lack, which a solver lacks too.
  warnings.insert(warnings.end(), weights.warnings.begin(), weights.warnings.end());
  if (const std::string climb = algorithm.weighsViews ? views.GetStage().JudgeClimb(geometry->GetTilt()) : "";
      !climb.empty())
    warnings.push_back(climb);
  if (const auto & blank = findings.blankViews; !blank.empty())
    warnings.push_back(fmt::format("{} blank views, from view {} to view {}, are left out.", blank.size(),
                                   *blank.begin(), *blank.rbegin()));
}

} // namespace lamino
