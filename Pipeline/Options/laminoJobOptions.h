// The options of each job. A table refers to the options that it was made for.
#pragma once

#include "laminoOptionTable.h"
#include "laminoProjection.h"
#include "laminoReconstruction.h"

namespace lamino
{

OptionTable ListConeOptions(BeamOptions & beam);
OptionTable ListOptions(ScanOptions & scan);
OptionTable ListOptions(CorrectionOptions & corrections);
OptionTable ListOptions(AxisOptions & axis);
OptionTable ListOptions(IterationOptions & options);

/** Those of a sweep, if `options` have one. */
OptionTable ListOptions(ReconstructionOptions & options);
OptionTable ListOptions(ProjectionOptions & options);

Option MakeMotionOption(AxisOptions & axis);
Option MakeOverwriteOption(bool & overwrite);

/** The record of a job whose options hold all that it chose. */
template <typename TOptions>
Record MakeRecord(TOptions options)
{
  Record record;
  WriteOptions(ListOptions(options), record);
  return record;
}

} // namespace lamino
