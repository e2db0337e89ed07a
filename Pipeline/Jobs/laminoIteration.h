#pragma once

#include "laminoCorrectedScan.h"
#include "laminoIterativeReconstructionImageFilter.h"

namespace lamino
{

/** An iterative reconstruction's options and files. docs/iterative.md describes each. */
struct IterationOptions
{
  /** Adds all, under the command's names for them. */
  void AddTo(Record & record) const;

  /** A filter with its start volume and masks. `sources` gets what must live as long as it does. */
  IterativeReconstructionImageFilter::Pointer MakeFilter(const CorrectedScan & views,
                                                         std::vector<itk::ProcessObject::Pointer> & sources) const;

  SolverOptions solver;
  std::string initial;
  std::string volumeMask;
  std::string sinogramMask;
  std::optional<std::size_t> padding;
};

} // namespace lamino
