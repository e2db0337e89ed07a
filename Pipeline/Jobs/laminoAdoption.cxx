#include "laminoAdoption.h"

#include "laminoOptionTable.h"

#include <fmt/format.h>

namespace lamino
{

namespace
{

void Level(const SamplePlane & plane, ReconstructionOptions & options, std::vector<std::string> & names)
{
  // The turn about z comes last, so the other two must allow for it.
  const Rotation turned = TurnTowards(ToDirection({ 0, 0, -options.rotation[2] }) *
                                      ToDirection({ plane.rotateX.value, plane.rotateY.value, 0 }) *
                                      itk::Vector<double, 3>(std::array{ 0.0, 0.0, 1.0 }.data()));
  for (std::size_t axis = 0; axis < 2; ++axis)
    options.rotation[axis] = Radians(ToRoundDegrees(turned[axis]));
  names.emplace_back("level");
  if (options.offset)
    return;

  options.offset = Lengths{ { 0, 0, plane.height } };
  names.emplace_back("offset");
  options.leastDepth = std::ceil(1.2 * plane.thickness + 8);
}

} // namespace

void Adopt(const Alignment & found, ReconstructionOptions & options)
{
  AxisOptions & axis = options.axis;
  // A replayed record may have had other things found.
  std::vector<std::string> names = SplitList(axis.found);
  if (options.IsCenterOpen())
  {
    axis.center = found.center.value;
    names.emplace_back(axis.align ? "axis" : "center");
  }
  if (axis.align)
    std::tie(axis.tilt, axis.roll) = std::pair(found.tilt.value, found.roll.value);
  if (axis.motion)
  {
    options.scan.beam.foundShifts = found.shifts;
    names.emplace_back("motion");
  }
  if (found.plane)
    Level(*found.plane, options, names);
  axis.align = axis.motion = axis.level = false;
  axis.found = fmt::format("{}", fmt::join(std::set(names.begin(), names.end()), ","));
}

std::string Advise(const AxisOptions & axis)
{
  std::vector<const char *> names;
  for (const auto & [name, isOn] :
       { std::pair("`align`", axis.align), std::pair("`motion`", axis.motion), std::pair("`level`", axis.level) })
    if (isOn)
      names.push_back(name);
  const std::string center = "give `center`, or try some with 'lamino sweep'.";
  if (names.empty())
    return "To go on, " + center;
  return fmt::format("To keep the given geometry instead, leave out {}.", fmt::join(names, " or ")) +
         (axis.center || axis.align ? "" : " If only the centre is unclear, " + center);
}

} // namespace lamino
