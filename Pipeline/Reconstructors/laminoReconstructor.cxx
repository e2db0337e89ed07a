#include "laminoReconstructionPlan.h"
#include "laminoSupersampling.h"

namespace lamino
{

Reconstructor::Pointer Reconstructor::Choose(const ReconstructionOptions & options)
{
  VerifyRaysPerAxis(options.raysPerVoxel);
  if (!options.iteration && !options.sweep)
    return std::make_unique<Reconstructor>();
  if (options.iteration && (options.sweep || options.window != RampWindow::Ramp || options.raysPerVoxel != 1))
    Fail("Sweeps, `filter` and `rays-per-voxel` are for filtered backprojection only.");
  if (options.ranks->GetCount() > 1)
    Fail("Sweeps and iterative reconstructions run on one device, and cannot be shared among ranks.");
  return options.sweep ? MakeSweep(*options.sweep) : MakeIteration(*options.iteration);
}

Reconstructor::Filter::Pointer Reconstructor::Connect(const ReconstructionPlan & plan,
                                                      const CorrectedScan & views,
                                                      Sources & sources) const
{
  const auto filter = MakeFilter(plan, sources);
  filter->SetInput(views.GetOutput());
  filter->SetGeometry(plan.geometry);
  filter->SetVolumeGrid(plan.grid);
  filter->SetSampleExtent(plan.findings.sample.value_or(SampleExtent()));
  filter->SetSkippedViews(plan.findings.blankViews);
  filter->UpdateOutputInformation();
  return filter;
}

Reconstructor::Filter::Pointer Reconstructor::MakeFilter(const ReconstructionPlan & plan, Sources & /*sources*/) const
{
  return SetUpRamp(FilteredBackprojectionImageFilter::New(), plan);
}

Reconstructor::Filter::Pointer Reconstructor::SetUpRamp(const FilteredBackprojectionImageFilter::Pointer & filter,
                                                        const ReconstructionPlan & plan)
{
  if (plan.IsFinal())
    plan.weights.Verify();
  filter->SetWindow(plan.options.window);
  filter->SetRaysPerVoxelDimension(plan.options.raysPerVoxel);
  return filter;
}

} // namespace lamino
