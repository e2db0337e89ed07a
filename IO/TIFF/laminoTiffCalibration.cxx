#include "laminoTiffCalibration.h"

#include "laminoImageJKeys.h"

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

/** Image editors and cameras give any picture such a resolution. */
bool IsForPrinting(double pixelsPerUnit, const std::string & unit)
{
  constexpr double finestPrinter = 2880;
  // The first is 1 per centimetre, which programs write for want of any.
  constexpr std::array usualDpi{ 2.54, 72.0, 96.0, 144.0, 150.0, 300.0, 600.0, 1200.0 };
  if (unit == "inch")
    return pixelsPerUnit <= finestPrinter;
  return unit == "cm" &&
         std::ranges::any_of(usualDpi, [&](double dpi) { return std::abs(pixelsPerUnit * 2.54 / dpi - 1) < 1e-3; });
}

/** Takes a `length` in any `unit` for the spacing along `axis`, if it is one. */
void SetSpacing(Calibration & calibration, std::size_t axis, double length, const std::string & unit)
{
  if (length > 0 && std::isfinite(length))
    calibration.spacing[axis] = length * FindUnitRatio(unit, calibration.unit).value_or(1);
}

Calibration ReadTags(const TiffDirectory & tags, const ImageJKeys & keys)
{
  const std::string unit = keys.GetUnit("unit", tags.pixelsPerUnit[0] > 0 ? tags.unit : "");
  // ITK states any spacing in inches, and this library in centimetres with ImageJ's key.
  const bool isMeant = tags.software == "InsightToolkit" || keys.Get("unit") == "cm";
  Calibration calibration;
  if (unit.empty() ? keys.IsEmpty() : !isMeant && IsForPrinting(tags.pixelsPerUnit[0], unit))
    return calibration;
  if (!unit.empty())
    calibration.unit = unit == "cm" || unit == "inch" ? "mm" : unit;
  const std::string ownUnit = unit.empty() ? calibration.unit : unit;
  // Inches are TIFF's default, and so say nothing against ImageJ's key.
  SetSpacing(calibration, 0, 1 / tags.pixelsPerUnit[0], tags.unit == "cm" ? tags.unit : ownUnit);
  SetSpacing(calibration, 1, 1 / tags.pixelsPerUnit[1], tags.unit == "cm" ? tags.unit : keys.GetUnit("yunit", ownUnit));
  SetSpacing(calibration, 2, std::abs(keys.GetNumber("spacing", 0)), keys.GetUnit("zunit", ownUnit));
  // ImageJ leaves out a spacing of 1. Plain tags cannot state any, and most stacks have cubic voxels.
  if (keys.IsEmpty() && !isMeant)
    calibration.spacing[2] = calibration.spacing[0];
  return calibration;
}

} // namespace

Calibration ReadTiffCalibration(const TiffDirectory & tags, const std::optional<OmeXml> & ome)
{
  const ImageJKeys keys(ome ? ome->remark : tags.description);
  Calibration calibration = ReadTags(tags, keys);
  if (ome && ome->pixelSize[0] > 0)
  {
    calibration = {};
    calibration.unit = ome->units[0];
    for (std::size_t axis = 0; axis < 3; ++axis)
      SetSpacing(calibration, axis, ome->pixelSize[axis], ome->units[axis]);
  }
  keys.Place(calibration);
  if (tags.isTransposed)
  {
    std::swap(calibration.spacing[0], calibration.spacing[1]);
    std::swap(calibration.origin[0], calibration.origin[1]);
  }
  return calibration;
}

} // namespace lamino
