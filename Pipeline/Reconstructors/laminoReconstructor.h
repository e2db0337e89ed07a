#pragma once

#include "laminoReconstruction.h"

namespace lamino
{

struct ReconstructionPlan;

/** All that a job, its plan and its memory model know of the algorithm. This class is filtered backprojection, and
 * sweeps and solvers say where they differ. */
struct Reconstructor
{
  using Pointer = std::unique_ptr<const Reconstructor>;
  using Filter = ReconstructionImageFilter;
  using Sources = std::vector<itk::ProcessObject::Pointer>;

  /** How its work can be cut. Only slabs can be shared among devices and ranks, and resumed. */
  enum class Parts
  {
    Slabs,
    Passes,
    Whole
  };

  /** The one that the options name. Throws if they do not go together. */
  static Pointer Choose(const ReconstructionOptions & options);
  virtual ~Reconstructor() = default;

  /** The job as one ITK filter on `views`. `sources` gets what must live as long as it does. */
  Filter::Pointer Connect(const ReconstructionPlan & plan, const CorrectedScan & views, Sources & sources) const;
  /** The extremes of the trajectories that it uses beside the plan's. */
  virtual std::vector<Trajectory> ListVariants(const ReconstructionPlan & /*plan*/) const { return {}; }
  virtual void Report(const Filter & /*finished*/, WorkReport & /*report*/) const {}

  Parts parts = Parts::Slabs;
  /** The files that it reads beside the scan, by what they are. */
  std::map<std::string, std::string> files;
  bool weighsViews = true;
  bool needsSurvey = false;
  bool variesRoll = false;
  /** In stored pixels, if it chooses that itself. */
  std::optional<double> center;
  /** If it makes one slice several times: a label for each, and the slice's height unless that is the offset's. */
  std::vector<std::string> labels;
  std::optional<Lengths> height;

protected:
  virtual Filter::Pointer MakeFilter(const ReconstructionPlan & plan, Sources & sources) const;
  static Filter::Pointer SetUpRamp(const FilteredBackprojectionImageFilter::Pointer & filter,
                                   const ReconstructionPlan & plan);
};

Reconstructor::Pointer MakeSweep(const SweepOptions & options);
Reconstructor::Pointer MakeIteration(const IterationOptions & options);

} // namespace lamino
