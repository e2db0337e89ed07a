#include "Summary.h"

#include "Mpirun.h"
#include "Options.h"
#include "laminoArithmetic.h"
#include "laminoParallel.h"
#include "laminoShifts.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

void PrintScores(const ReconstructionPlan & plan, const std::vector<double> & scores)
{
  const std::string name = FindName(GetSweepParametersByName(), plan.options.sweep->parameter);
  const auto & labels = plan.algorithm.labels;
  fmt::print("{:>12}  sharpness\n", name);
  for (std::size_t index = 0; index < scores.size(); ++index)
    fmt::print("{:>12}  {:.6g}\n", labels[index], scores[index]);
  const std::size_t best = std::ranges::max_element(scores) - scores.begin();
  const char * remark = best == 0 || best + 1 == scores.size() ? ", at the end of the range" : "";
  if (scores[best] < 1.03 * std::ranges::min(scores))
    remark = ", but all are about as sharp";
  if (!(scores[best] > 0))
    fmt::print("Best:     none, since the slices are blank\n");
  else
    fmt::print("Best:     {} {}{}\n", name, labels[best], remark);
}

} // namespace

std::string Describe(const Estimate & estimate, double unit)
{
  return fmt::format("{:.7g}", estimate.value / unit) +
         (estimate.uncertainty ? fmt::format(" +- {:.3g}", *estimate.uncertainty / unit) : "");
}

std::string DescribeMotion(const Alignment & found)
{
  const Shift rms = GetRms(found.shifts);
  const auto describe = [&](std::size_t axis) {
    const auto & uncertainty = found.shiftUncertainty[axis];
    return fmt::format("{:g} pixels RMS ({})", rms[axis],
                       uncertainty ? fmt::format("each +- {:g}", *uncertainty) : "as given");
  };
  return fmt::format("du {}, dv {}", describe(0), describe(1));
}

void PrintScan(const CorrectedScan & views, const Reconstruction::Devices & devices)
{
  const Scan & scan = views.GetScan();
  const auto size = scan.GetRegion().GetSize();
  fmt::print("Scan:     {} views of {} x {} pixels{}\n", size[2], size[0], size[1],
             views.GetCorrectionOptions().lineIntegrals || scan.ReadDarks() ? "" : ", no darks");
  for (const std::string & note : views.GetNotes())
    fmt::print("Note:     {}\n", SpellOptions(note));
  if (GetLaunchedRank() && CountCores() == 1)
    fmt::print("Note:     This rank has one core for reading and writing. Give mpirun --bind-to none.\n");
  for (const auto & device : devices)
    fmt::print("Device:   {}\n", device->GetInfo().name);
  std::fflush(stdout);
}

void PrintPlan(const ReconstructionPlan & plan, const std::optional<Alignment> & found)
{
  const Alignment axis = found.value_or(
    Alignment{ { plan.center, {} }, { plan.geometry->GetTilt(), {} }, { plan.geometry->GetRoll(), {} } });
  const auto show = [&](SweepParameter parameter, const Estimate & estimate, double unit) {
    return plan.options.sweep && plan.options.sweep->parameter == parameter ? "swept" : Describe(estimate, unit);
  };
  if (const auto & vectors = plan.geometry->GetVectors())
    fmt::print("Geometry: vectors of a {} beam\n", vectors->isCone ? "cone" : "parallel");
  else
    fmt::print("Geometry: tilt {}, roll {} degrees, centre {}, centre row {:g}\n",
               show(SweepParameter::Tilt, axis.tilt, Radians(1)), show(SweepParameter::Roll, axis.roll, Radians(1)),
               show(SweepParameter::Center, axis.center, 1), plan.centerRow);
  if (!axis.shifts.empty())
    fmt::print("Motion:   {}\n", DescribeMotion(axis));
  else if (const auto & shifts = plan.views.GetShifts(); !shifts.empty())
    fmt::print("Shifts:   du {:g} and dv {:g} pixels RMS\n", GetRms(shifts)[0], GetRms(shifts)[1]);
  if (const auto & plane = axis.plane)
    fmt::print("Level:    the sample leans by {} degrees about x and {} about y, at z = {:g} pixels\n",
               Describe(plane->rotateX, Radians(1)), Describe(plane->rotateY, Radians(1)), plane->height);
  const char * unit = plan.views.GetScan().GetPixelSize() ? "mm" : "pixels";
  auto size = plan.grid->GetLargestPossibleRegion().GetSize();
  size[2] = plan.CountSlices();
  fmt::print("Volume:   {} voxels of {:g} {}\n", fmt::join(size, " x "), fmt::join(plan.grid->GetSpacing(), " x "),
             unit);

  const double height = (GetHeights(*plan.grid)[0] + GetHeights(*plan.grid)[1]) / 2;
  if (plan.followsSample)
    fmt::print("Sample:   from z = {:.3g} to {:.3g} {}, so the volume's middle is at z = {:g}\n",
               (*plan.findings.sample->heights)[0], (*plan.findings.sample->heights)[1], unit, height);
  const auto & matrices = plan.trajectory.matrices;
  fmt::print("Field:    every view sees a radius of {:.4g} {}{}\n",
             FindSeenRadius(matrices, plan.trajectory.stack, height), unit,
             plan.weights.overlap
               ? fmt::format(", and the offset axis extends that to {:.4g}", plan.FindMeasuredRadius(height))
               : "");
  std::fflush(stdout);
}

void PrintWarnings(const std::vector<std::string> & warnings)
{
  static std::set<std::string> printed;
  for (const std::string & warning : warnings)
    if (printed.insert(warning).second)
      fmt::print(stderr, "lamino: warning: {}\n", SpellOptions(warning));
}

void PrintReport(const ReconstructionPlan & plan, const Reconstruction::Report & report, double seconds)
{
  const ReconstructionOptions & options = plan.options;
  if (report.resumedSlices > 0)
    fmt::print("Resumed:  {} slices were finished already\n", report.resumedSlices);
  for (std::size_t index = 0; index < report.shares.size() && report.shares.size() > 1; ++index)
    fmt::print("Share:    {} slices on {}\n", report.shares[index].second, report.shares[index].first);
  if (report.passes > 1)
    fmt::print("Parts:    {} passes over the scan\n", report.passes);
  const BadPixelReport & bad = report.badPixels;
  fmt::print("Replaced: {} bad pixels of {}\n", bad.replacedPixels, bad.processedPixels);
  if (options.corrections.zingerThreshold)
    fmt::print("Zingers:  {} pixels replaced\n", bad.zingerPixels);
  if (const RingReport & rings = bad.rings; options.corrections.rings)
    fmt::print("Rings:    {} of {} detector pixels shifted, by up to {:.2g}, and {} interpolated\n",
               rings.shiftedPixels, rings.detectorPixels, rings.largestShift, rings.interpolatedPixels);
  if (!bad.blankViews.empty())
    fmt::print("Left out: {} blank views, from view {} to view {}\n", bad.blankViews.size(), bad.blankViews.front(),
               bad.blankViews.back());
  if (options.iteration)
    fmt::print("Solved:   {} iterations, residual {:.3g}, padding {} voxels, {} modelled\n", report.iterations,
               report.residual, report.padding, fmt::join(report.modelledSize, " x "));
  if (options.sweep)
    PrintScores(plan, report.scores);
  fmt::print("Wrote {} in {:.1f} s\n", options.output, seconds);
}

void PrintTimings(const std::map<Stage, double> & seconds)
{
  fmt::print("Seconds in each step:\n");
  for (const auto & [stage, time] : seconds)
    fmt::print("{}{:8.3f}  {}\n", stage == Stage::Reading ? "Seconds that each stage was busy, side by side:\n" : "",
               time, GetStageName(stage));
}

} // namespace lamino::app
