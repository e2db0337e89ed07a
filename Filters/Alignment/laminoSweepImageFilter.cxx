#include "laminoSweepImageFilter.h"

#include "laminoBackprojector.h"
#include "laminoScale.h"
#include "laminoSettingsTime.h"
#include "laminoSupersampling.h"
#include "laminoViewBatches.h"
#include "laminoViewFilter.h"

namespace lamino
{
namespace
{

/** Slices that one backprojector makes. */
struct Part
{
  Backprojector backprojector;
  ViewFilter filter;
  Buffer voxels;
  double tilt;
};

} // namespace

void SweepImageFilter::SetRange(const SweepRange & range)
{
  m_Range = range;
  Modified();
}

Geometry::Pointer SweepImageFilter::MakeGeometry(std::size_t index) const
{
  const Geometry & base = *GetGeometry();
  const auto choose = [&](SweepParameter parameter, auto own) {
    return m_Range.parameter == parameter ? decltype(own)(m_Range.GetValue(index)) : own;
  };
  auto geometry = Geometry::New();
  geometry->SetAngles(base.GetAngles());
  geometry->SetConeBeam(base.GetConeBeam());
  geometry->SetCenterRow(base.GetCenterRow());
  geometry->SetCenterSlope(base.GetCenterSlope());
  geometry->SetCenter(choose(SweepParameter::Center, base.GetCenter()));
  geometry->SetTilt(choose(SweepParameter::Tilt, base.GetTilt()));
  geometry->SetRoll(choose(SweepParameter::Roll, base.GetRoll()));
  geometry->Verify(base.GetAngles().size());
  return geometry;
}

void SweepImageFilter::GenerateOutputInformation()
{
  if (m_Range.count == 0)
    Fail("A sweep needs at least one value. Call SetRange().");
  MakeGeometry(0);
  MakeGeometry(m_Range.count - 1);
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
  const auto device = GetDevice();
  const auto region = GetOutput()->GetRequestedRegion();
  const auto stack = GetInput()->GetLargestPossibleRegion();
  const bool isCone = GetGeometry()->IsCone();
  const ViewWeights firstWeights = WeighViews(*MakeGeometry(region.GetIndex(2)));
  bool sharesFilter = !isCone && m_Range.parameter != SweepParameter::Roll;
  bool spansRows = m_Range.parameter == SweepParameter::Roll;
  for (std::size_t slice = 0; slice < region.GetSize(2); ++slice)
  {
    const ViewWeights weights = WeighViews(*MakeGeometry(region.GetIndex(2) + slice));
    sharesFilter = sharesFilter && weights.FilterAlike(firstWeights);
    spansRows = spansRows || weights.partners;
  }
  // Centres differ by a shift along the rows, so all their slices are one slanted volume.
  const bool isOneVolume =
    m_Range.parameter == SweepParameter::Center && sharesFilter && GetRaysPerVoxelDimension() == 1;
  auto voxels = region;
  voxels.SetIndex(2, 0);
  voxels.SetSize(2, isOneVolume ? region.GetSize(2) : 1);
  const std::size_t partBytes = voxels.GetNumberOfPixels() * sizeof(float);

  std::vector<Part> parts;
  std::vector<ViewMatrix> allMatrices;
  for (std::size_t slice = 0; slice < region.GetSize(2); slice += voxels.GetSize(2))
  {
    const auto geometry = MakeGeometry(region.GetIndex(2) + slice);
    auto matrices = geometry->ComputeViewMatrices(*GetInput(), *GetOutput());
    // A lone slice needs no step along z, and without one all tilts share a program.
    for (std::size_t view = 0; view < matrices.size() && !isCone && GetRaysPerVoxelDimension() == 1; ++view)
    {
      matrices[view][0][2] = isOneVolume ? m_Range.step : 0;
      matrices[view][1][2] = 0;
    }
    allMatrices.insert(allMatrices.end(), matrices.begin(), matrices.end());
    const ViewFilter filter = sharesFilter && !parts.empty() ? parts.back().filter
                                                             : ViewFilter(device, GetInput(), *geometry, GetWindow(),
                                                                          WeighViews(*geometry), GetSkippedViews());
    filter.GetLast().UpdateOutputInformation();
    parts.push_back(
      { { device,
          matrices,
          voxels,
          { filter.GetLast().GetOutput()->GetLargestPossibleRegion(), GetRaysPerVoxelDimension(), true } },
        filter,
        { device, partBytes },
        geometry->GetTilt() });
    parts.back().voxels.FillWithZeros();
  }

  // All ramps ask for the same rows, so that those are read once.
  auto batch =
    spansRows ? stack : CropToNeededRows(stack, allMatrices, EncloseSamples(voxels, GetRaysPerVoxelDimension()));
  const std::size_t perBatch = ChooseViewsPerBatch(device->GetInfo(), stack.GetSize());
  for (std::size_t first = 0; first < stack.GetSize(2); first += perBatch)
  {
    batch.SetSize(2, std::min(perBatch, stack.GetSize(2) - first));
    for (std::size_t index = 0; index < parts.size(); ++index)
    {
      Part & part = parts[index];
      batch.SetIndex(2, stack.GetIndex(2) + static_cast<long>(first));
      ProjectionImage * output = part.filter.GetLast().GetOutput();
      auto own = batch;
      own.SetIndex(0, output->GetLargestPossibleRegion().GetIndex(0));
      own.SetSize(0, output->GetLargestPossibleRegion().GetSize(0));
      output->SetRequestedRegion(own);
      part.filter.GetLast().UpdateOnDevice();
      const Buffer filtered = GetPixelsOnDevice(device, output, own);
      if (!sharesFilter)
        output->ReleaseData();
      own.SetIndex(2, static_cast<long>(first));
      part.backprojector.Add(filtered, own, part.voxels, [](double) {});
      ReportQueuedProgress(part.voxels, static_cast<double>(first * parts.size() + (index + 1) * batch.GetSize(2)) /
                                          static_cast<double>(stack.GetSize(2) * parts.size()));
    }
  }
  const_cast<ProjectionImage *>(GetInput())->SetRequestedRegionToLargestPossibleRegion();

  Buffer slices = AllocateOutputPixels();
  for (std::size_t index = 0; index < parts.size(); ++index)
  {
    Scale(parts[index].voxels, Pi * std::cos(parts[index].tilt));
    CopyBytes(parts[index].voxels, 0, slices, index * partBytes, partBytes);
  }
  Score(slices);
  SetOutputPixels(std::move(slices));
}

std::array<double, 2> SweepImageFilter::ChooseScoredRing() const
{
  double radius = HUGE_VAL;
  for (const std::size_t index : { std::size_t{ 0 }, m_Range.count - 1 })
    radius = std::min(radius, FindSeenRadius(MakeGeometry(index)->ComputeViewMatrices(*GetInput()),
                                             GetInput()->GetLargestPossibleRegion(), GetOutput()->GetOrigin()[2]));
  // A stripe on the axis gathers into a sharp point, and the field's edge is sharp too.
  return { 0.05 * radius, 0.95 * radius };
}

void SweepImageFilter::Score(const Buffer & slices)
{
  const VolumeImage & output = *GetOutput();
  const auto & region = output.GetRequestedRegion();
  const auto corner = output.TransformIndexToPhysicalPoint<float>({ { region.GetIndex(0), region.GetIndex(1), 0 } });
  const cl_float4 place{ { corner[0], corner[1],
                           static_cast<float>(output.GetSpacing()[0] * output.GetDirection()(0, 0)),
                           static_cast<float>(output.GetSpacing()[1] * output.GetDirection()(1, 1)) } };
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
      m_Scores[index] = sums[0] > 0 ? sums[1] / sums[0] / std::cos(MakeGeometry(index)->GetTilt()) : 0;
    }
    if (constexpr double enoughVoxels = 200; sums[2] >= enoughVoxels)
      break;
  }
}

} // namespace lamino
