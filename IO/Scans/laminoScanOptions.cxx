#include "laminoScanOptions.h"

#include "laminoAngles.h"
#include "laminoError.h"

namespace lamino
{

std::optional<ConeBeam> BeamOptions::GetCone() const
{
  if (sourceToAxis.has_value() != sourceToDetector.has_value())
    Fail("A cone or fan beam needs both `source-to-axis` and `source-to-detector`.");
  return sourceToAxis ? std::optional(ConeBeam{ *sourceToAxis, *sourceToDetector }) : std::nullopt;
}

void VerifyAngleOptions(const AngleOptions & angles, const BeamOptions & beam)
{
  if (!angles.file.empty() && angles.range)
    Fail("Give only one of `angles` and `angle-range`.");
  if (angles.endpoint && !angles.range)
    Fail("`endpoint` needs `angle-range`.");
  if (!angles.column.empty() && angles.file.empty())
    Fail("`angles-column` needs `angles`.");
  if ((beam.GetCone() || !angles.file.empty() || angles.range || angles.reverse) && !beam.vectors.empty())
    Fail("`vectors` state the whole geometry, and take no angles or source distances.");
  if (beam.vectorsAreCone && beam.vectors.empty())
    Fail("`vectors-beam` needs `vectors`.");
}

} // namespace lamino
