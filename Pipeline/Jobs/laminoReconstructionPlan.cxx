#include "laminoReconstructionPlan.h"

#include "laminoDefaultVolume.h"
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
    Fail("A length in mm needs the detector's pixel size. Give --pixel-size.");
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
  const bool followsRows = std::abs(shift) > (count - 1) / 2 + 1e-6 || (!options.size && !IsFlatSample(*plan.geometry));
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

void Add(Record & record, const char * key, const Lengths & lengths)
{
  if (lengths.unit == LengthUnit::Pixel)
    record.Add(key, lengths.values);
  else
    record.Add(key, fmt::format("{}mm", fmt::join(lengths.values, ",")));
}

void Add(Record & record, const SweepOptions & sweep)
{
  record.Add("parameter", FindName(GetSweepParametersByName(), sweep.parameter));
  auto range = sweep.range;
  if (sweep.parameter != SweepParameter::Center)
    std::transform(range.begin(), range.end(), range.begin(), ToRoundDegrees);
  record.Add("range", range);
  if (sweep.height)
    record.Add("slice", fmt::format("{}{}", *sweep.height, sweep.heightUnit == LengthUnit::Millimetre ? "mm" : ""));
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
  , weights(*geometry, *views.GetOutput(), found.blankViews, found.sample.value_or(SampleExtent()))
{
  const Scan & scan = views.GetScan();
  const ProjectionImage & stack = *views.GetOutput();
  const auto bin = static_cast<double>(options.corrections.bin) / geometry->GetMagnification();
  const Lengths voxelSize = options.voxelSize.value_or(Lengths{ { bin, bin, bin } });
  Lengths offset = options.offset.value_or(Lengths{ { 0, 0, ChooseHeight(options, views, *this) } });
  DefaultVolume usual(*geometry, stack, weights, ToVolumeUnit(voxelSize, scan), ToVolumeUnit(offset, scan)[2]);

  // In tomography, the chosen rows are the chosen slices.
  const bool seeksSample = !options.size && !options.offset && !(options.sweep && options.sweep->height) &&
                           (!options.scan.rows || IsFlatSample(*geometry)) &&
                           DefaultVolume::MayMissSample(*geometry, stack);
  followsSample = seeksSample && found.sample && usual.Hold(*found.sample);
  if (followsSample)
    offset.values[2] = usual.height / scan.GetPixelSize().value_or(1);
  needsSurvey =
    seeksSample || (options.iteration && options.iteration->padding != 0U) || IsAxisOffset(*geometry, stack);
  for (std::size_t end = 0; end < 2 && options.sweep; ++end)
    needsSurvey = needsSurvey || IsAxisOffset(*MakeGeometry(views, end * (sweep.count - 1)), stack);

  auto size = options.size.value_or(usual.size);
  auto middle = ToVolumeUnit(offset, scan);
  if (options.sweep)
    size[2] = 1;
  if (options.sweep && options.sweep->height)
    middle[2] = ToVolumeUnit({ { 0, 0, *options.sweep->height }, options.sweep->heightUnit }, scan)[2];
  grid = MakeVolumeGrid(size, ToVolumeUnit(voxelSize, scan), middle);
  matrices = geometry->ComputeViewMatrices(stack, *grid);

  Record text;
  views.AddTo(text);
  text.Add("tilt", ToRoundDegrees(geometry->GetTilt()));
  text.Add("roll", ToRoundDegrees(geometry->GetRoll()));
  if (!options.sweep || sweep.parameter != SweepParameter::Center)
    text.Add("center", center);
  if (options.iteration)
    options.iteration->AddTo(text);
  else
  {
    text.Add("filter", FindName(GetRampWindowsByName(), options.window));
    text.Add("rays-per-voxel", options.raysPerVoxel);
  }
  if (options.sweep)
    Add(text, *options.sweep);
  for (const bool isGiven : { true, false })
  {
    if (!isGiven)
      text.BeginDerived();
    if (!isGiven && !options.scan.pixelSize)
      text.Add("pixel-size", scan.GetPixelSize());
    if (options.axis.centerRow.has_value() == isGiven)
      text.Add("center-row", centerRow);
    if (options.size.has_value() == isGiven)
      text.Add("size", std::array{ size[0], size[1], size[2] });
    if (options.offset.has_value() == isGiven)
      Add(text, "offset", offset);
    if (options.voxelSize.has_value() == isGiven)
      Add(text, "voxel-size", voxelSize);
  }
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

Geometry::Pointer ReconstructionPlan::MakeGeometry(const CorrectedScan & views, std::size_t index) const
{
  const auto choose = [&](SweepParameter parameter, double own) {
    return sweep.parameter == parameter ? sweep.GetValue(index) : own;
  };
  return views.MakeGeometry(choose(SweepParameter::Tilt, geometry->GetTilt()),
                            choose(SweepParameter::Roll, geometry->GetRoll()), choose(SweepParameter::Center, center),
                            centerRow);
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
    SweepRange range = sweep;
    if (range.parameter == SweepParameter::Center)
    {
      range.first = *MakeGeometry(views, 0)->GetCenter();
      range.step /= static_cast<double>(options.corrections.bin);
    }
    auto sweeper = SweepImageFilter::New();
    sweeper->SetRange(range);
    direct = sweeper;
  }
  direct->SetWindow(options.window);
  direct->SetRaysPerVoxelDimension(options.raysPerVoxel);
  ReconstructionImageFilter::Pointer filter = direct;
  if (options.iteration)
    filter = options.iteration->MakeFilter(views, sources);
  filter->SetInput(views.GetOutput());
  filter->SetGeometry(geometry);
  filter->SetVolumeGrid(grid);
  filter->SetSampleExtent(findings.sample.value_or(SampleExtent()));
  filter->SetSkippedViews(findings.blankViews);
  filter->UpdateOutputInformation();
  return filter;
}

} // namespace lamino
