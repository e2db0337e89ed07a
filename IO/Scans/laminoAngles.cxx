#include "laminoAngles.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoViewShares.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>

namespace lamino
{
namespace
{

void VerifyRecorded(const StatedAngles & angles, std::size_t views)
{
  const auto & values = angles.values;
  if (values.size() != views)
    Fail(fmt::format("{} has {} angles for {} views.", angles.name, values.size(), views));
  for (std::size_t view = 0; view < views; ++view)
    if (!std::isfinite(values[view]))
      Fail(fmt::format("In {}, the angle of view {} is {}.", angles.name, view, values[view]));
  if (views > 1 && std::ranges::all_of(values, [&](double angle) { return angle == values[0]; }))
    Fail(fmt::format("All angles of {} are {}, so they were not recorded.", angles.name, values[0]));
  // A few repeats of 0 at the end are return images.
  const auto zeros = static_cast<std::size_t>(
    std::find_if(values.rbegin(), values.rend(), [](double angle) { return angle != 0; }) - values.rbegin());
  if (zeros > std::max<std::size_t>(4, views / 50))
    Fail(fmt::format("The last {} angles of {} are 0, so they were not recorded.", zeros, angles.name));
}

AngleUnit ChooseUnit(const StatedAngles & angles, const std::optional<AngleUnit> & given)
{
  const auto [lowest, highest] = std::ranges::minmax_element(angles.values);
  const double span = *highest - *lowest;
  const AngleUnit unit = given.value_or(angles.unit.value_or(AngleUnit::Degree));
  // Nobody scans just a few degrees, or just 180 radians.
  if (!given && unit == AngleUnit::Degree && span > 0 && span < 2.1 * Pi)
    Fail(fmt::format("{} spans only {:.4g}{}, so it may be in radians. Give `radians` or `degrees`.", angles.name, span,
                     angles.unit ? " degrees" : " and states no unit"));
  if (unit == AngleUnit::Radian && (std::abs(span / 180 - 1) < 0.03 || std::abs(span / 360 - 1) < 0.03))
    Fail(fmt::format("{} spans {:.4g}, so it is in degrees and not in radians. {}", angles.name, span,
                     given ? "Leave out `radians`." : "Give `degrees`."));
  return unit;
}

} // namespace

std::optional<AngleUnit> ParseAngleUnit(const std::string & text)
{
  static const std::regex radians(R"(\s*rad(s|ians?)?\s*)", std::regex::icase);
  static const std::regex degrees("\\s*(deg(s|rees?)?|\u00b0)\\s*", std::regex::icase);
  if (text.size() > 100)
    return std::nullopt;
  if (std::regex_match(text, radians))
    return AngleUnit::Radian;
  return std::regex_match(text, degrees) ? std::optional(AngleUnit::Degree) : std::nullopt;
}

StatedAngles SpreadAngles(const AngleOptions & options, std::size_t views)
{
  const auto [start, end] = options.range.value();
  if (!std::isfinite(end - start) || start == end)
    Fail(fmt::format("The angle range is {} to {}, but needs two different finite numbers.", start, end));
  const auto steps = static_cast<double>(options.endpoint && views > 1 ? views - 1 : views);
  StatedAngles angles{ "The angle range", {}, {} };
  for (std::size_t view = 0; view < views; ++view)
    angles.values.push_back(start + (end - start) * static_cast<double>(view) / steps);
  return angles;
}

std::vector<double> ToRadians(const StatedAngles & angles, const AngleOptions & options, std::size_t views)
{
  VerifyRecorded(angles, views);
  const bool areDegrees = ChooseUnit(angles, options.unit) == AngleUnit::Degree;
  std::vector<double> radians = angles.values;
  for (double & angle : radians)
    angle = (options.reverse ? -1 : 1) * (areDegrees ? Radians(angle) : angle);
  return radians;
}

std::string DescribeMissingAngles(const std::vector<double> & angles)
{
  const std::vector<double> shares = ComputeViewShares(angles);
  const double missing = 180 * (1 - std::accumulate(shares.begin(), shares.end(), 0.0));
  return missing < 0.01 ? ""
                        : fmt::format("The angles leave a wedge of {:.3g} degrees of the half turn unseen.", missing);
}

} // namespace lamino
