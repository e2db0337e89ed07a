#pragma once

#include "laminoOptionTable.h"
#include "laminoScanAlignment.h"

namespace lamino
{

/** The search of `lamino align`, which finds all of the axis that the scan can show. */
struct AlignmentJob
{
  struct Report
  {
    Alignment found;
    /** As the option `shifts` takes them, which adds to the translations that the scan states. */
    std::vector<Shift> shifts;
    std::vector<std::string> warnings;
  };

  ScanOptions scan;
  CorrectionOptions corrections;
  AxisOptions axis;
  std::string savedShifts;
  std::string preview;
  bool overwrite = false;
};

OptionTable ListOptions(AlignmentJob & job);

/** It checks the scan and the outputs before it asks for the device. */
AlignmentJob::Report Align(const AlignmentJob & job,
                           const std::function<Device::Pointer()> & openDevice,
                           const ProgressCallback & progress);

} // namespace lamino
