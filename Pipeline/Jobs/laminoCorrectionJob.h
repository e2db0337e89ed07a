#pragma once

#include "laminoCorrectedScan.h"
#include "laminoOptionTable.h"

namespace lamino
{

/** Writes a scan's clean line integrals as a volume, with a slice for each view. */
struct CorrectionJob
{
  ScanOptions scan;
  CorrectionOptions corrections;
  std::string output;
  bool overwrite = false;
};

OptionTable ListOptions(CorrectionJob & job);

/** Gives the warnings. It checks the scan and the output before it asks for the device. */
std::vector<std::string> Correct(CorrectionJob job,
                                 const std::function<Device::Pointer()> & openDevice,
                                 const ProgressCallback & progress);

} // namespace lamino
