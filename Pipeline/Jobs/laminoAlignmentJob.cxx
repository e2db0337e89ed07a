#include "laminoAlignmentJob.h"

#include "laminoJobOptions.h"
#include "laminoPreview.h"
#include "laminoShiftFile.h"
#include "laminoViewShares.h"

namespace lamino
{

OptionTable ListOptions(AlignmentJob & job)
{
  OptionTable table = ListOptions(job.scan);
  Append(table, "", ListOptions(job.corrections));
  Append(table, "", ListOptions(job.axis));
  Append(
    table, "",
    { MakeMotionOption(job.axis),
      { "save-shifts", "FILE", "Write the shifts, relative to the centre that is found", "", Bind(job.savedShifts) },
      { "preview", "OUT.png", "Plot the shifts against the angle", "", Bind(job.preview) },
      { "level", "", "Find the sample's plane and height too", "", Bind(job.axis.level) },
      MakeOverwriteOption(job.overwrite) });
  return table;
}

AlignmentJob::Report Align(const AlignmentJob & job,
                           const std::function<Device::Pointer()> & openDevice,
                           const ProgressCallback & progress)
{
  if (!job.axis.motion && !job.savedShifts.empty())
    Fail("`save-shifts` needs `motion`.");
  if (!job.axis.motion && !job.preview.empty())
    Fail("`preview` plots the shifts, and needs `motion`.");
  ScanOptions scan = job.scan;
  // The shifts are those of all views, and the plot needs their angles.
  scan.viewStep = job.axis.motion ? 1 : scan.viewStep;
  CorrectedScan views(scan, job.corrections);
  for (const std::string & output : { job.savedShifts, job.preview })
    views.GetScan().VerifyNotReplacedBy(output);
  std::optional<PendingOutput> table;
  if (!job.savedShifts.empty())
    table.emplace(job.savedShifts, job.overwrite, 0);
  const auto plot = job.preview.empty() ? nullptr : MakeShiftPlot(job.preview, job.overwrite);

  // The shifts and the plane can still be found where the axis cannot.
  AxisOptions axis = job.axis;
  const bool needsTurn = axis.tilt.value_or(0) != 0 || views.GetScan().GetCone();
  const bool isAxisGiven =
    views.GetVectors() || (axis.center && needsTurn && !IsFullTurn(views.GetAngles(), {}, WidestBridge));
  axis.align = !(isAxisGiven && (axis.motion || axis.level));
  const Alignment found = AlignScan(views, axis, openDevice(), progress, axis.align);
  AlignmentJob::Report report{ found, {}, views.GetWarnings() };
  // The result itself says what stayed as given.
  for (const std::string & doubt : ListDoubts(found, {}))
    report.warnings.push_back(doubt);
  if (job.axis.motion)
    report.shifts = views.SubtractTranslations(found.shifts, found.tilt.value, found.roll.value);
  if (table)
  {
    WriteShifts(report.shifts, *table);
    table->Commit();
  }
  if (plot)
  {
    auto degrees = views.GetAngles();
    std::ranges::transform(degrees, degrees.begin(), Degrees);
    PlotShifts(*plot, degrees, found.shifts);
    plot->Finish();
    plot->Commit();
  }
  return report;
}

} // namespace lamino
