// What `reconstruct` and `sweep` print.
#pragma once

#include "laminoReconstruction.h"

namespace lamino::app
{

void PrintScan(const CorrectedScan & views, const Reconstruction::Devices & devices);
void PrintPlan(const Reconstruction & job, const std::optional<Alignment> & found);
/** On stderr, and each only once. */
void PrintWarnings(const std::vector<std::string> & warnings);
void PrintReport(const Reconstruction::Options & options,
                 const ReconstructionPlan & plan,
                 const Reconstruction::Report & report,
                 double seconds);
void PrintTimings(const std::map<Stage, double> & seconds);

} // namespace lamino::app
