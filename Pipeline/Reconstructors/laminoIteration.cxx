#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoReconstructionPlan.h"
#include "laminoScanContents.h"
#include "laminoVolumeFile.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

/** It has the scan's stored size, or is one frame that holds for all views. */
FrameSource<float>::Pointer OpenSinogramMask(const std::string & path, const CorrectedScan & views)
{
  if (views.GetCorrectionOptions().bin > 1)
    Fail("A sinogram mask cannot be binned.");
  ScanOptions options;
  options.path = path;
  options.sinogram = views.GetScanOptions().sinogram;
  options.assumedFlips = views.GetScan().GetContents().instrument.flips.value_or(views.GetScanOptions().assumedFlips);
  const Scan mask(options);
  const auto size = mask.GetStoredSize();
  const auto stored = views.GetScan().GetStoredSize();
  if (size[0] != stored[0] || size[1] != stored[1] || (size[2] != stored[2] && size[2] != 1))
    Fail(fmt::format("The sinogram mask has {} pixels, but needs the scan's {}, or one such frame.",
                     fmt::join(size, " x "), fmt::join(stored, " x ")));
  const Frames & all = mask.GetContents().views;
  const auto region = views.GetScan().GetRegion();
  Frames chosen{ all.reader, {} };
  for (std::size_t view = 0; view < region.GetSize(2); ++view)
    chosen.indices.push_back(all.indices[size[2] == 1 ? 0 : view * views.GetScanOptions().viewStep]);
  return FrameSource<float>::New({ chosen }, region.Slice(2), 1);
}

struct Iteration : Reconstructor
{
  explicit Iteration(const IterationOptions & options)
  {
    parts = Parts::Whole;
    files = { { "start volume", options.initial },
              { "volume mask", options.volumeMask },
              { "sinogram mask", options.sinogramMask } };
    weighsViews = false;
    needsSurvey = options.padding != 0U;
  }

  void Report(const Filter & finished, WorkReport & report) const override
  {
    const auto & solver = dynamic_cast<const IterativeReconstructionImageFilter &>(finished);
    std::tie(report.iterations, report.residual, report.padding, report.modelledSize) =
      std::tuple(solver.GetIteration(), solver.GetResidual(), solver.GetUsedPadding(), solver.GetModelledSize());
  }

  Filter::Pointer MakeFilter(const ReconstructionPlan & plan, Sources & sources) const override
  {
    const IterationOptions & options = *plan.options.iteration;
    const auto filter = IterativeReconstructionImageFilter::New();
    filter->SetOptions(options.solver);
    filter->SetPadding(options.padding);
    const auto size = plan.grid->GetLargestPossibleRegion().GetSize();
    if (options.prior)
      filter->SetPrior([prior = options.prior, size](const Buffer & voxels) { return prior(voxels, size); });
    if (options.observe)
      filter->AddObserver(itk::IterationEvent(),
                          [observe = options.observe, size, solver = filter.GetPointer()](const itk::EventObject &) {
                            if (!observe(solver->CopyEstimate(), size, solver->GetIteration(), solver->GetResidual()))
                              solver->StopIterating();
                          });
    const auto keep = [&](const FrameSource<float>::Pointer & source) {
      sources.emplace_back(source);
      return source->GetOutput();
    };
    // Until the views have been seen, the default volume may have another size than the files that go with it.
    const bool knowsSize = plan.options.size || plan.IsFinal();
    if (knowsSize && !options.initial.empty())
      filter->SetInitialVolume(keep(OpenVolume(options.initial)));
    if (knowsSize && !options.volumeMask.empty())
      filter->SetVolumeMask(keep(OpenVolume(options.volumeMask)));
    if (!options.sinogramMask.empty())
      filter->SetSinogramMask(keep(OpenSinogramMask(options.sinogramMask, plan.views)));
    return filter;
  }
};

} // namespace

Reconstructor::Pointer MakeIteration(const IterationOptions & options)
{
  return std::make_unique<Iteration>(options);
}

} // namespace lamino
