// What `reconstruct` and `sweep` print.
#pragma once

#include "laminoReconstructionJob.h"

namespace lamino::app
{

/** In `unit`s, with its uncertainty. */
std::string Describe(const Estimate & estimate, double unit);

std::string DescribeMotion(const Alignment & found);

void PrintScan(const CorrectedScan & views, const Reconstruction::Devices & devices);
void PrintPlan(const ReconstructionPlan & plan, const std::optional<Alignment> & found);
/** On stderr, and each only once. */
void PrintWarnings(const std::vector<std::string> & warnings);
void PrintReport(const ReconstructionPlan & plan, const Reconstruction::Report & report, double seconds);
void PrintTimings(const std::map<Stage, double> & seconds);

} // namespace lamino::app
