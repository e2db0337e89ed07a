#include "laminoCorrection.h"
#include "laminoZingerRemovalImageFilter.h"

namespace lamino
{
namespace
{

OptionTable ListOptions(CorrectionOptions & options)
{
  return { { "zingers", "THRESHOLD", "Replace specks that are this fraction of the open beam too bright", "",
             Bind(options.zingerThreshold) } };
}

Correction Make(const CorrectedScan & scan)
{
  const auto threshold = scan.GetCorrectionOptions().zingerThreshold;
  if (!threshold)
    return {};
  const auto filter = ZingerRemovalImageFilter::New();
  filter->SetThreshold(*threshold);
  Correction zingers{ filter, { { 2, 2 } }, 2 };
  zingers.onlyRemovesBlemishes = true;
  zingers.copies = 2;
  zingers.bytesPerRow = sizeof(cl_uint);
  zingers.report = [filter](BadPixelReport & report) { report.zingerPixels = filter->CountReplacedPixels(); };
  return zingers;
}

const Registration<CorrectionKind> Kind({ 10 }, { ListOptions, Make });

} // namespace

} // namespace lamino
