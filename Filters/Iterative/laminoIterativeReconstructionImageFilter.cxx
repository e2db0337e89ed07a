#include "laminoIterativeReconstructionImageFilter.h"

#include "laminoElementwise.h"
#include "laminoViewBatches.h"

#include <fmt/format.h>

namespace lamino
{

void IterativeReconstructionImageFilter::SetOptions(const SolverOptions & options)
{
  m_Options = options;
  Modified();
}

void IterativeReconstructionImageFilter::SetPadding(std::optional<std::size_t> voxels)
{
  m_Padding = voxels;
  Modified();
}

void IterativeReconstructionImageFilter::VerifyInputInformation() const
{
  ReconstructionImageFilter::VerifyInputInformation();
  m_Options.Verify();
  if (m_Padding.value_or(0) > 1U << 20U)
    Fail("The padding is past the limit of 1,048,576 voxels.");
  if (const auto & stack = GetInput()->GetLargestPossibleRegion();
      GetSinogramMask() != nullptr && GetSinogramMask()->GetLargestPossibleRegion() != stack)
    Fail(fmt::format("The sinogram mask has {} pixels, but must cover just the stack's {}.",
                     fmt::join(GetSinogramMask()->GetLargestPossibleRegion().GetSize(), " x "),
                     fmt::join(stack.GetSize(), " x ")));
}

void IterativeReconstructionImageFilter::GenerateOutputInformation()
{
  ReconstructionImageFilter::GenerateOutputInformation();
  const auto & size = GetOutput()->GetLargestPossibleRegion().GetSize();
  for (const auto & [name, image] :
       { std::pair("start volume", GetInitialVolume()), std::pair("volume mask", GetVolumeMask()) })
    if (image != nullptr && image->GetLargestPossibleRegion().GetSize() != size)
      Fail(fmt::format("The {} has {} voxels, but the volume has {}.", name,
                       fmt::join(image->GetLargestPossibleRegion().GetSize(), " x "), fmt::join(size, " x ")));
}

void IterativeReconstructionImageFilter::VerifyRoom(const Problem & problem) const
{
  const auto maskBytes =
    static_cast<double>(GetSinogramMask() != nullptr ? problem.stack.GetNumberOfPixels() * sizeof(float) : 0);
  Method::VerifyRoom(GetDevice()->GetInfo(), m_Options.algorithm, problem.stack.GetSize(), problem.grid.GetSize(),
                     maskBytes);
}

std::pair<double, double> IterativeReconstructionImageFilter::MeasureSlant() const
{
  const double thickness =
    static_cast<double>(GetOutput()->GetLargestPossibleRegion().GetSize(2)) * GetOutput()->GetSpacing()[2];
  const double tilt = GetGeometry()->GetVectors() ? 0 : std::abs(GetGeometry()->GetTilt());
  return { thickness / std::sin(tilt), thickness / std::tan(tilt) / GetOutput()->GetSpacing()[0] };
}

bool IterativeReconstructionImageFilter::IsSampleWider(const Problem & problem) const
{
  const auto & grid = GetOutput()->GetLargestPossibleRegion();
  const Buffer ones(GetDevice(), grid.GetNumberOfPixels() * sizeof(float));
  ForEachElement("indicate", ones, Buffer());
  const Buffer outer(GetDevice(), problem.sinogram.GetSize());
  RayProjector(GetDevice(), problem.matrices, grid, problem.spacing, problem.stack, 1).Project(ones, outer);
  const Buffer data(GetDevice(), problem.sinogram.GetSize());
  ForEachElement("mark_outer_rays", outer, problem.sinogram, problem.sinogramMask, ToInt(problem.stack.GetSize(0)),
                 data);
  // Sums with their signs, in which noise cancels.
  const double outside = GetDotProduct(data, outer) / GetDotProduct(outer, outer);
  ForEachElement("indicate", outer, Buffer());
  return std::abs(outside) >
         0.03 * std::abs(GetDotProduct(data, outer)) / static_cast<double>(problem.stack.GetNumberOfPixels());
}

Buffer IterativeReconstructionImageFilter::Reframe(const Buffer & voxels,
                                                   const itk::ImageRegion<3> & from,
                                                   const itk::ImageRegion<3> & to) const
{
  const auto toVector = [](const auto & values) {
    return cl_int4{ { ToInt(values[0]), ToInt(values[1]), ToInt(values[2]), 0 } };
  };
  Buffer result(GetDevice(), to.GetNumberOfPixels() * sizeof(float));
  Kernel(GetDevice(), GetSolverSource(GetDevice()->GetInfo()), "reframe")
    .RunShaped({ to.GetSize(0), to.GetSize(1), to.GetSize(2) }, { 64, 4, 1 }, voxels, toVector(from.GetSize()),
               toVector(to.GetIndex() - from.GetIndex()), result, toVector(to.GetSize()));
  return result;
}

void IterativeReconstructionImageFilter::GenerateData()
{
  const auto device = GetDevice();
  const auto grid = GetOutput()->GetLargestPossibleRegion();
  const auto gather = [&](const VolumeImage * image, const itk::ImageRegion<3> & region) {
    return GatherViews(device, const_cast<VolumeImage *>(image), region, image->GetLargestPossibleRegion().GetSize(),
                       [&](double /*fraction*/) { ReportProgress(0); });
  };
  Problem problem;
  problem.matrices = GetGeometry()->ComputeViewMatrices(*GetInput(), *GetOutput());
  problem.grid = grid;
  problem.spacing = GetOutput()->GetSpacing();
  VerifyProjectable(problem.matrices, grid);
  problem.stack = CropToNeededRows(GetInput()->GetLargestPossibleRegion(), problem.matrices, grid);
  VerifyRoom(problem);
  problem.sinogram = gather(GetInput(), problem.stack);
  if (GetSinogramMask() != nullptr)
    problem.sinogramMask = gather(GetSinogramMask(), problem.stack);
  const std::vector<float> blank(problem.stack.GetSize(0) * problem.stack.GetSize(1), NAN);
  for (const std::size_t view : GetSkippedViews())
    CopyBytes(UploadTable(device, blank), 0, problem.sinogram, view * blank.size() * sizeof(float),
              blank.size() * sizeof(float));

  // Every ray through the volume should stay in the padded one while it is at the volume's heights. Rays that do not
  // would pile up there what they met further out.
  const auto [depth, slant] = MeasureSlant();
  const double most = static_cast<double>(std::max(grid.GetSize(0), grid.GetSize(1))) / 2;
  m_UsedPadding = m_Padding
                    ? *m_Padding
                    : (IsSampleWider(problem) ? static_cast<std::size_t>(std::ceil(std::min(slant + 2, most))) : 0);
  problem.grid.PadByRadius(itk::Size<3>{ { m_UsedPadding, m_UsedPadding, 0 } });
  problem.shortestRay =
    static_cast<double>(m_UsedPadding) >= slant ? (GetGeometry()->IsCone() ? 0.8 : 0.97) * depth : 0;
  VerifyRoom(problem);
  const auto take = [&](const VolumeImage * image) {
    return Reframe(gather(image, image->GetLargestPossibleRegion()), grid, problem.grid);
  };
  problem.volume = GetInitialVolume() != nullptr ? take(GetInitialVolume())
                                                 : MakeZeros(device, problem.grid.GetNumberOfPixels() * sizeof(float));
  if (GetVolumeMask() != nullptr)
    problem.volumeMask = take(GetVolumeMask());

  m_Iteration = 0;
  Method::Solve(problem, m_Options, [&](std::size_t iteration, double residual) {
    m_Iteration = iteration;
    m_Residual = residual;
    InvokeEvent(itk::IterationEvent());
    ReportProgress(static_cast<double>(iteration) / static_cast<double>(m_Options.CountIterations()));
    return true;
  });
  // Any part takes the whole problem, so all of it is kept for later requests.
  GetOutput()->SetRequestedRegionToLargestPossibleRegion();
  SetOutputPixels(Reframe(problem.volume, problem.grid, grid));
}

} // namespace lamino
