#include "laminoCorrectionJob.h"

#include "laminoJobOptions.h"
#include "laminoScanContents.h"
#include "laminoViewStream.h"

namespace lamino
{

OptionTable ListOptions(CorrectionJob & job)
{
  OptionTable table = ListOptions(job.scan);
  Append(table, "", ListOptions(job.corrections));
  Append(table, "",
         { { "output", "OUT", "In any format of a volume", "", { Bind(job.output).parse }, Option::Need::Required },
           MakeOverwriteOption(job.overwrite) });
  return table;
}

std::vector<std::string> Correct(CorrectionJob job,
                                 const std::function<Device::Pointer()> & openDevice,
                                 const ProgressCallback & progress)
{
  // No correction looks at the angles.
  AngleOptions & angles = job.scan.angles;
  if (angles.file.empty() && !angles.range && job.scan.beam.vectors.empty() && !Scan(job.scan).GetContents().readAngles)
    angles = { {}, {}, std::array{ 0.0, 360.0 }, false, {}, false };
  CorrectedScan views(job.scan, job.corrections);
  views.GetScan().VerifyNotReplacedBy(job.output);
  ProjectionImage & stack = *views.GetOutput();
  const LengthUnit unit = views.GetScan().GetPixelSize() ? LengthUnit::Millimetre : LengthUnit::Pixel;
  VolumeWriter writer({ job.output, "", job.overwrite, unit }, stack);

  const Device::Pointer device = openDevice();
  views.SetDevice(device);
  views.ObserveOwnPass([&](double /*fraction*/) { progress(0); });
  WriteViews(device, stack, views.GetScan().GetRegion().GetSize(), writer, progress);
  auto warnings = views.GetWarnings();
  if (const std::string more = views.WarnOfBadPixels(views.GetBadPixelReport()); !more.empty())
    warnings.push_back(more);
  return warnings;
}

} // namespace lamino
