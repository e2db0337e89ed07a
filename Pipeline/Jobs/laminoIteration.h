#pragma once

#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoReconstruction.h"

namespace lamino
{

/** A filter with its start volume and masks. `sources` gets what must live as long as it does. */
IterativeReconstructionImageFilter::Pointer MakeSolverFilter(const IterationOptions & options,
                                                             const CorrectedScan & views,
                                                             std::vector<itk::ProcessObject::Pointer> & sources);

} // namespace lamino
