#include "laminoCalibration.h"

#include "laminoText.h"

#include <map>

namespace lamino
{
namespace
{

std::optional<double> FindMillimetres(const std::string & unit)
{
  static const std::map<std::string, double> rareUnits{
    { "", 1 },      { "inch", 25.4 },   { "inches", 25.4 }, { "in", 25.4 },       { "dm", 100 },        { "km", 1e6 },
    { "pm", 1e-9 }, { "\u00c5", 1e-7 }, { "\u212b", 1e-7 }, { "angstrom", 1e-7 }, { "Angstrom", 1e-7 }, { "A", 1e-7 }
  };
  const auto found = rareUnits.find(unit);
  return found != rareUnits.end() ? found->second : ParseLengthUnit(unit);
}

} // namespace

std::optional<double> FindUnitRatio(const std::string & unit, const std::string & target)
{
  const auto from = FindMillimetres(unit);
  const auto to = FindMillimetres(target);
  return from && to ? std::optional(*from / *to) : std::nullopt;
}

Calibration Calibration::ConvertTo(const std::string & target) const
{
  const auto ratio = FindUnitRatio(unit, target);
  Calibration converted = *this;
  converted.unit = ratio ? target : NoUnit;
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    converted.spacing[axis] *= ratio.value_or(1);
    converted.origin[axis] *= ratio.value_or(1);
  }
  return converted;
}

} // namespace lamino
