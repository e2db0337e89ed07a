#include "laminoIterativeReconstructionImageFilter.h"

#include "laminoElementwise.h"
#include "laminoSurroundings.h"
#include "laminoViewBatches.h"

#include <fmt/format.h>

namespace lamino
{

void IterativeReconstructionImageFilter::VerifyInputInformation() const
{
  ReconstructionImageFilter::VerifyInputInformation();
  m_Options.Verify();
  if (m_Prior && !GetRegistry<SolverKind>().at(m_Options.algorithm).keepsToBounds)
    Fail("That `algorithm` cannot take a `prior`. Choose sirt, sart or tv.");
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

void IterativeReconstructionImageFilter::VerifyRoom(const GridProblem & problem, double extraBytes) const
{
  const auto maskBytes =
    static_cast<double>(GetSinogramMask() != nullptr ? problem.stack.GetNumberOfPixels() * sizeof(float) : 0);
  Method::VerifyRoom(GetDevice()->GetInfo(), m_Options.algorithm, *problem.projector, maskBytes + extraBytes);
}

Buffer IterativeReconstructionImageFilter::Gather(const VolumeImage * image, const itk::ImageRegion<3> & region)
{
  if (image == nullptr)
    return {};
  return GatherViews(GetDevice(), const_cast<VolumeImage *>(image), region, image->GetLargestPossibleRegion().GetSize(),
                     [&](double /*fraction*/) { ReportProgress(0); });
}

Buffer IterativeReconstructionImageFilter::GatherLineIntegrals(const itk::ImageRegion<3> & region)
{
  Buffer views = Gather(GetInput(), region);
  const std::vector<float> blank(region.GetSize(0) * region.GetSize(1), NAN);
  const std::size_t bytes = blank.size() * sizeof(float);
  const auto first = static_cast<std::size_t>(region.GetIndex(2) - GetInput()->GetLargestPossibleRegion().GetIndex(2));
  for (const std::size_t view : GetSkippedViews())
    if (view >= first && view < first + region.GetSize(2))
      CopyBytes(UploadTable(GetDevice(), blank), 0, views, (view - first) * bytes, bytes);
  return views;
}

Buffer IterativeReconstructionImageFilter::MeasureLengths(const RayGrid & rays) const
{
  const Buffer ones(GetDevice(), rays.grid.GetNumberOfPixels() * sizeof(float));
  ForEachElement("indicate", ones, Buffer());
  return rays.MakeProjector(GetDevice(), 1)->Apply(ones);
}

bool IterativeReconstructionImageFilter::IsSampleWider(const GridProblem & problem) const
{
  const Buffer outer = MeasureLengths(problem);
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
  Buffer result(GetDevice(), to.GetNumberOfPixels() * sizeof(float));
  Kernel(GetDevice(), GetSolverSource(GetDevice()->GetInfo()), "reframe")
    .RunShaped({ to.GetSize(0), to.GetSize(1), to.GetSize(2) }, { 64, 4, 1 }, voxels, ToInts(from.GetSize()),
               ToInts(to.GetIndex() - from.GetIndex()), result, ToInts(to.GetSize()));
  return result;
}

void IterativeReconstructionImageFilter::DiscountContinuedSlices(const SolverDomain & domain,
                                                                 const GridProblem & problem) const
{
  // Only a ray's place along z matters, so cells do for voxels.
  const std::array cell{ static_cast<double>(domain.cell[0]), static_cast<double>(domain.cell[1]), 1.0 };
  const auto getLengths = [&](const itk::ImageRegion<3> & region) {
    auto matrices = problem.matrices;
    for (ViewMatrix & matrix : matrices)
      matrix = Coarsen(Rebase(matrix, GetCorners(region)[0], {}), cell, { 1, 1 });
    auto spacing = problem.spacing;
    auto size = region.GetSize();
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      spacing[axis] *= cell[axis];
      size[axis] = DivideRoundingUp(size[axis], domain.cell[axis]);
    }
    return MeasureLengths({ matrices, problem.stack, size, spacing });
  };
  ForEachElement("scale_by_ratio", problem.sinogram, getLengths(domain.whole), getLengths(domain.continued));
}

void IterativeReconstructionImageFilter::SubtractSurroundings(const SolverDomain & domain, GridProblem & problem)
{
  auto views = domain.isTilted ? GetInput()->GetLargestPossibleRegion() : problem.stack;
  Surroundings surroundings(GetDevice(), domain, problem, views);
  // Meanwhile, the fine problem has only its own arrays.
  const double idleBytes = Method::CountBytes(m_Options.algorithm, *problem.projector) / 2;
  VerifyRoom(problem, std::max(surroundings.CountBytes() - idleBytes, 0.0));

  const std::size_t total = views.GetSize(2);
  if (views == problem.stack)
    surroundings.AddViews(problem.sinogram, problem.sinogramMask, 0, total);
  else
    for (std::size_t first = 0, perBatch = ChooseViewsPerBatch(GetDevice()->GetInfo(), views.GetSize()); first < total;
         first += perBatch)
    {
      views.SetIndex(2, problem.stack.GetIndex(2) + static_cast<long>(first));
      views.SetSize(2, std::min(perBatch, total - first));
      surroundings.AddViews(GatherLineIntegrals(views), Gather(GetSinogramMask(), views), first, views.GetSize(2));
    }

  surroundings.Solve(problem, m_Options, [&] { ReportProgress(0); });
  if (GetInitialVolume() == nullptr)
    surroundings.Start(problem);
  surroundings.SubtractFrom(problem, m_Options.sinogramFactor);
}

Buffer IterativeReconstructionImageFilter::CopyEstimate() const
{
  const auto copy = m_CopyEstimate.lock();
  if (!copy)
    Fail("There is an estimate only while the filter iterates.");
  return (*copy)();
}

void IterativeReconstructionImageFilter::GenerateData()
{
  const auto grid = GetOutput()->GetLargestPossibleRegion();
  GridProblem problem;
  const Trajectory trajectory = MakeTrajectory();
  problem.matrices = trajectory.MapVoxels(*GetOutput());
  problem.grid = grid;
  problem.spacing = GetOutput()->GetSpacing();
  VerifyProjectable(problem.matrices, grid);
  problem.stack = CropToNeededRows(GetInput()->GetLargestPossibleRegion(), problem.matrices, grid);
  problem.projector = problem.MakeProjector(GetDevice(), m_Options.raysPerDetector);
  VerifyRoom(problem, 0);

  problem.sinogram = GatherLineIntegrals(problem.stack);
  problem.sinogramMask = Gather(GetSinogramMask(), problem.stack);
  InvokeEvent(itk::InitializeEvent());

  const SolverDomain domain =
    m_Padding == 0U ? SolverDomain(grid)
                    : SolverDomain(trajectory, *GetOutput(), GetSampleExtent(), IsSampleWider(problem), m_Padding);
  problem.grid = domain.padded;
  m_ModelledSize = domain.whole.GetSize();
  m_UsedPadding = 0;
  for (unsigned int axis = 0; axis < 2; ++axis)
    m_UsedPadding =
      std::max<long>({ static_cast<long>(m_UsedPadding), grid.GetIndex(axis) - problem.grid.GetIndex(axis),
                       problem.grid.GetUpperIndex()[axis] - grid.GetUpperIndex()[axis] });
  problem.projector = problem.MakeProjector(GetDevice(), m_Options.raysPerDetector);
  VerifyRoom(problem, 0);

  const auto take = [&](const VolumeImage * image) {
    return Reframe(Gather(image, image->GetLargestPossibleRegion()), grid, problem.grid);
  };
  problem.volume = GetInitialVolume() != nullptr
                     ? take(GetInitialVolume())
                     : MakeZeros(GetDevice(), problem.grid.GetNumberOfPixels() * sizeof(float));
  if (GetVolumeMask() != nullptr)
    problem.volumeMask = take(GetVolumeMask());

  if (domain.continued != domain.whole)
    DiscountContinuedSlices(domain, problem);
  SolverOptions options = m_Options;
  if (domain.HasSurroundings())
  {
    SubtractSurroundings(domain, problem);
    options.sinogramFactor = 1;
  }

  const auto copyEstimate =
    std::make_shared<std::function<Buffer()>>([&] { return Reframe(problem.volume, problem.grid, grid); });
  m_CopyEstimate = copyEstimate;
  m_GoesOn = true;
  if (m_Prior)
    problem.applyPrior = [&] {
      const Buffer better = m_Prior(CopyEstimate());
      if (!better || better.GetSize() != grid.GetNumberOfPixels() * sizeof(float))
        Fail("The `prior` must give as many voxels as it gets.");
      const auto & [all, own] = std::pair(problem.grid.GetSize(), grid.GetSize());
      const auto start = grid.GetIndex() - problem.grid.GetIndex();
      const ByteBox box{ { all[0] * sizeof(float), all[1], all[2] },
                         { start[0] * sizeof(float), static_cast<std::size_t>(start[1]),
                           static_cast<std::size_t>(start[2]) },
                         { own[0] * sizeof(float), own[1], own[2] } };
      CopyBox(better, box.Packed(), problem.volume, box);
    };
  m_Iteration = 0;
  Method::Solve(problem, options, [&](std::size_t iteration, double residual) {
    m_Iteration = iteration;
    m_Residual = residual;
    InvokeEvent(itk::IterationEvent());
    ReportProgress(static_cast<double>(iteration) / static_cast<double>(m_Options.CountIterations()));
    return m_GoesOn;
  });
  // Any part takes the whole problem, so all of it is kept for later requests.
  GetOutput()->SetRequestedRegionToLargestPossibleRegion();
  SetOutputPixels(Reframe(problem.volume, problem.grid, grid));
}

} // namespace lamino
