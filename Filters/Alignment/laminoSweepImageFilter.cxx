#include "laminoSweepImageFilter.h"

#include "laminoFilteredBackprojector.h"
#include "laminoVolumeGrid.h"

namespace lamino
{

namespace
{

/** Of the slice at index 0. */
VolumeImage::PointType GetMiddle(const itk::ImageBase<3> & grid)
{
  const auto corners = GetCorners(grid.GetLargestPossibleRegion());
  const std::array middle{ (corners[0][0] + corners[3][0]) / 2, (corners[0][1] + corners[3][1]) / 2, 0.0 };
  return grid.TransformContinuousIndexToPhysicalPoint<double>(itk::ContinuousIndex<double, 3>(middle.data()));
}

} // namespace

Geometry::Pointer SweepRange::Apply(const Geometry & geometry, std::size_t index) const
{
  auto varied = geometry.Clone();
  if (parameter == SweepParameter::Center)
    varied->SetCenter(GetValue(index));
  else if (parameter == SweepParameter::Tilt)
    varied->SetTilt(GetValue(index));
  else if (parameter == SweepParameter::Roll)
    varied->SetRoll(GetValue(index));
  return varied;
}

VolumeImage::Pointer SweepRange::Apply(const itk::ImageBase<3> & slice, std::size_t index) const
{
  auto place = GetMiddle(slice);
  auto varied = VolumeImage::New();
  varied->CopyInformation(&slice);
  if (parameter == SweepParameter::Height)
    place[2] = GetValue(index);
  else if (parameter == SweepParameter::RotateX || parameter == SweepParameter::RotateY)
  {
    Rotation rotation = ToRotation(slice.GetDirection());
    rotation[parameter == SweepParameter::RotateX ? 0 : 1] = GetValue(index);
    varied->SetDirection(ToDirection(rotation));
  }
  varied->SetOrigin(varied->GetOrigin() + (place - GetMiddle(*varied)));
  return varied;
}

Trajectory SweepImageFilter::Vary(std::size_t index) const
{
  return m_Range.Apply(*GetGeometry(), index)->MakeTrajectory(*GetInput());
}

void SweepImageFilter::GenerateOutputInformation()
{
  if (m_Range.count == 0)
    Fail("A sweep needs at least one value. Call SetRange().");
  Vary(0);
  Vary(m_Range.count - 1);
  FilteredBackprojectionImageFilter::GenerateOutputInformation();
  VolumeImage & output = *GetOutput();
  auto region = output.GetLargestPossibleRegion();
  const itk::Index<3> middle{ { 0, 0, region.GetIndex(2) + static_cast<long>(region.GetSize(2) / 2) } };
  output.SetOrigin(output.TransformIndexToPhysicalPoint<double>(middle));
  region.SetIndex(2, 0);
  region.SetSize(2, m_Range.count);
  output.SetLargestPossibleRegion(region);
  if (const auto time = GetSettingsTime(*this); std::exchange(m_ScoresTime, time) != time)
    m_Scores.assign(m_Range.count, NAN);
}

void SweepImageFilter::GenerateData()
{
  const auto region = GetOutput()->GetRequestedRegion();
  const bool keepsGeometry = m_Range.parameter >= SweepParameter::Height;
  std::vector<Trajectory> trajectories;
  std::vector<ViewWeights> weights;
  weights.reserve(region.GetSize(2));
  for (std::size_t slice = 0; slice < (keepsGeometry ? 1 : region.GetSize(2)); ++slice)
    weights.push_back(WeighViews(trajectories.emplace_back(Vary(region.GetIndex(2) + slice))));
  const bool isCone = trajectories[0].IsCone();
  const bool variesRoll = m_Range.parameter == SweepParameter::Roll;
  const bool sharesFilter =
    keepsGeometry || (!isCone && !variesRoll &&
                      std::ranges::all_of(weights, [&](const auto & own) { return own.FilterAlike(weights[0]); }));
  const bool spansRows =
    variesRoll || std::ranges::any_of(weights, [](const auto & own) { return own.partners || own.rectification; });
  // Centres differ by a shift along the rows, so all their slices are one slanted volume.
  const bool isOneVolume =
    m_Range.parameter == SweepParameter::Center && sharesFilter && GetRaysPerVoxelDimension() == 1;
  auto voxels = region;
  voxels.SetIndex(2, 0);
  voxels.SetSize(2, isOneVolume ? region.GetSize(2) : 1);

  std::vector<ViewFilter> filters;
  std::vector<FilteredBackprojector::Slab> slabs;
  std::vector<ViewMatrix> allMatrices;
  // Virtual detectors differ in size.
  auto stack = weights[0].GetFiltered(trajectories[0]).stack;
  for (std::size_t slice = 0; slice < region.GetSize(2); slice += voxels.GetSize(2))
  {
    const std::size_t variant = keepsGeometry ? 0 : slice;
    const Trajectory & trajectory = weights[variant].GetFiltered(trajectories[variant]);
    for (const unsigned int axis : { 0, 1 })
      stack.SetSize(axis, std::max(stack.GetSize(axis), trajectory.stack.GetSize(axis)));
    auto matrices = trajectory.MapVoxels(*m_Range.Apply(*GetOutput(), region.GetIndex(2) + slice));
    // A lone slice needs no step along z, and without one all tilts share a program.
    for (std::size_t view = 0; view < matrices.size() && !isCone && GetRaysPerVoxelDimension() == 1; ++view)
    {
      matrices[view][0][2] = isOneVolume ? m_Range.step : 0;
      matrices[view][1][2] = 0;
    }
    allMatrices.insert(allMatrices.end(), matrices.begin(), matrices.end());
    if (!sharesFilter || filters.empty())
      filters.emplace_back(GetDevice(), GetInput(), trajectories[variant], GetWindow(), weights[variant],
                           GetSkippedViews());
    slabs.push_back({ voxels, std::move(matrices), trajectory.GetTilt(), filters.size() - 1 });
  }
  const auto rows = spansRows ? stack : CropToNeededRows(stack, allMatrices, voxels, GetRaysPerVoxelDimension());
  const auto parts =
    BackprojectOnDevice(*this, filters, rows, std::move(slabs),
                        [&](const Buffer & result, double fraction) { ReportQueuedProgress(result, fraction); });

  Buffer slices = AllocateOutputPixels();
  for (std::size_t index = 0; index < parts.size(); ++index)
    CopyBytes(parts[index], 0, slices, index * parts[index].GetSize(), parts[index].GetSize());
  Score(slices);
  SetOutputPixels(std::move(slices));
}

std::array<double, 2> SweepImageFilter::ChooseScoredRing() const
{
  double radius = HUGE_VAL;
  for (const std::size_t index : { std::size_t{ 0 }, m_Range.count - 1 })
    radius = std::min(radius, FindSeenRadius(Vary(index).matrices, GetInput()->GetLargestPossibleRegion(),
                                             GetMiddle(*m_Range.Apply(*GetOutput(), index))[2]));
  // A stripe on the axis gathers into a sharp point, and the field's edge is sharp too.
  return { 0.05 * radius, 0.95 * radius };
}

void SweepImageFilter::Score(const Buffer & slices)
{
  const VolumeImage & output = *GetOutput();
  const auto & region = output.GetRequestedRegion();
  // In the grid's own frame.
  const auto corner =
    output.GetDirection().GetTranspose() *
    output.TransformIndexToPhysicalPoint<double>({ { region.GetIndex(0), region.GetIndex(1), 0 } }).GetVnlVector();
  const cl_float4 place{ { static_cast<float>(corner[0]), static_cast<float>(corner[1]),
                           static_cast<float>(output.GetSpacing()[0]), static_cast<float>(output.GetSpacing()[1]) } };
  const Buffer rowSums(GetDevice(), region.GetSize(1) * region.GetSize(2) * sizeof(cl_float4));
  // If the slices hardly meet the ring, all their voxels count.
  for (const auto & [inner, outer] : { ChooseScoredRing(), std::array<double, 2>{ 0, HUGE_VAL } })
  {
    Kernel(GetDevice(), ProgramSource::Library("Sharpness.cl"), "sum_gradients")
      .RunShaped({ region.GetSize(1), region.GetSize(2) }, { 32, 1, 1 }, slices,
                 cl_int2{ { ToInt(region.GetSize(0)), ToInt(region.GetSize(1)) } }, place,
                 cl_float2{ { static_cast<float>(inner), static_cast<float>(std::max(outer, 0.0)) } }, rowSums);
    const auto rows = DownloadTable<std::array<float, 4>>(rowSums);
    std::array<double, 3> sums{};
    for (std::size_t slice = 0; slice < region.GetSize(2); ++slice)
    {
      sums = {};
      for (std::size_t row = slice * region.GetSize(1); row < (slice + 1) * region.GetSize(1); ++row)
        std::transform(sums.begin(), sums.end(), rows[row].begin(), sums.begin(), std::plus<>());
      const std::size_t index = region.GetIndex(2) + slice;
      m_Scores[index] = sums[0] > 0 ? sums[1] / sums[0] / std::cos(m_Range.Apply(*GetGeometry(), index)->GetTilt()) : 0;
    }
    if (constexpr double enoughVoxels = 200; sums[2] >= enoughVoxels)
      break;
  }
}

} // namespace lamino
