#include "laminoReconstructionPlan.h"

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

ReconstructionPlan::ReconstructionPlan(const ReconstructionOptions & options, const CorrectedScan & views)
  : center(options.axis.center.value_or(views.GetStoredMiddle(0)))
  , centerRow(options.axis.centerRow.value_or(views.GetStoredMiddle(1)))
  , geometry(views.MakeGeometry(options.axis.GetTilt(options.scan.beam), options.axis.roll, center, centerRow))
  , sweep(options.sweep ? CountValues(*options.sweep) : SweepRange())
{
  const Scan & scan = views.GetScan();
  const auto bin = static_cast<double>(options.corrections.bin) / geometry->GetMagnification();
  const Lengths voxelSize = options.voxelSize.value_or(Lengths{ { bin, bin, bin } });
  const Lengths offset = options.offset.value_or(Lengths{ { 0, 0, ChooseHeight(options, views, *this) } });
  auto size = options.size.value_or(GetDefaultVolumeSize(*geometry, *views.GetOutput(), ToVolumeUnit(voxelSize, scan)));
  auto middle = ToVolumeUnit(offset, scan);
  if (options.sweep)
    size[2] = 1;
  if (options.sweep && options.sweep->height)
    middle[2] = ToVolumeUnit({ { 0, 0, *options.sweep->height }, options.sweep->heightUnit }, scan)[2];
  grid = MakeVolumeGrid(size, ToVolumeUnit(voxelSize, scan), middle);
  matrices = geometry->ComputeViewMatrices(*views.GetOutput(), *grid);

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
  record = text.GetText();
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
      range.first = *views.MakeGeometry(geometry->GetTilt(), geometry->GetRoll(), sweep.first, centerRow)->GetCenter();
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
  filter->UpdateOutputInformation();
  return filter;
}

} // namespace lamino
