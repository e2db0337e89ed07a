#include "laminoImageJKeys.h"

#include "laminoError.h"
#include "laminoText.h"

#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

#include <cmath>
#include <sstream>

namespace lamino
{
namespace
{

/** A description is ASCII, so ImageJ escapes these letters. */
constexpr std::array<std::pair<const char *, const char *>, 4> Escapes{
  { { "\\u00B5", "\u00b5" }, { "\\u03BC", "\u03bc" }, { "\\u00C5", "\u00c5" }, { "\\u212B", "\u212b" } }
};

} // namespace

ImageJKeys::ImageJKeys(const std::string & description)
{
  std::istringstream lines(description.starts_with("ImageJ=") || description.starts_with("SCIFIO=") ? description : "");
  for (std::string line; std::getline(lines, line);)
    if (const std::size_t sign = line.find('='); sign != std::string::npos)
      m_Values.emplace(line.substr(0, sign), Trim(line.substr(sign + 1, line.find('\r', sign) - sign - 1)));
}

std::string ImageJKeys::Format(const Calibration & calibration)
{
  const auto & [spacing, origin, direction, unit] = calibration;
  std::string escaped = unit;
  for (const auto & [escape, letter] : Escapes)
    itksys::SystemTools::ReplaceString(escaped, letter, escape);
  // ImageJ's origin is the index at which a coordinate is zero.
  return fmt::format("unit={}\nspacing={:.15g}\nxorigin={:.15g}\nyorigin={:.15g}\nzorigin={:.15g}\n", escaped,
                     spacing[2], -origin[0] / spacing[0], -origin[1] / spacing[1], -origin[2] / spacing[2]) +
         (direction != Calibration().direction ? fmt::format("direction={}\n", fmt::join(direction, " ")) : "");
}

std::string ImageJKeys::Get(const std::string & key, const std::string & otherwise) const
{
  const auto found = m_Values.find(key);
  return found != m_Values.end() && !found->second.empty() ? found->second : otherwise;
}

double ImageJKeys::GetNumber(const std::string & key, double otherwise) const
{
  return ParseLeadingNumber(Get(key)).first.value_or(otherwise);
}

std::size_t ImageJKeys::GetCount(const std::string & key) const
{
  return static_cast<std::size_t>(std::fmin(std::fmax(GetNumber(key, 1), 1), 0x1p40));
}

std::string ImageJKeys::GetUnit(const std::string & key, const std::string & otherwise) const
{
  // Old versions write Latin-1.
  static const std::map<std::string, std::string> aliases{
    { "\xB5m", "um" }, { "\\u00b5m", "um" }, { "\xC5", "angstrom" }, { "pixels", Calibration::NoUnit }
  };
  std::string unit = Get(key, otherwise);
  for (const auto & [escape, letter] : Escapes)
    itksys::SystemTools::ReplaceString(unit, escape, letter);
  return aliases.contains(unit) ? aliases.at(unit) : unit;
}

void ImageJKeys::Place(Calibration & calibration) const
{
  for (std::size_t axis = 0; axis < 3; ++axis)
    calibration.origin[axis] = 0 - GetNumber("xyz"[axis] + std::string("origin"), 0) * calibration.spacing[axis];
  std::string rest = Get("direction");
  if (rest.empty())
    return;
  for (double & element : calibration.direction)
  {
    const auto [number, after] = ParseLeadingNumber(Trim(rest));
    if (!number)
      Fail("the direction in its description is not nine numbers.");
    element = *number;
    rest = after;
  }
}

} // namespace lamino
