#include "laminoAdoption.h"

#include "laminoOptionTable.h"

#include <fmt/format.h>

namespace lamino
{

namespace
{

void Level(const SamplePlane & plane,
           const ReconstructionPlan & plan,
           ReconstructionOptions & options,
           std::vector<std::string> & names)
{
  // The turn about z comes last, so the other two must allow for it.
  const auto turned =
    ToDirection({ 0, 0, -options.rotation[2] }) * ToDirection({ plane.rotateX.value, plane.rotateY.value, 0 });
  options.rotation[0] = Radians(ToRoundDegrees(std::asin(-turned(1, 2))));
  options.rotation[1] = Radians(ToRoundDegrees(std::atan2(turned(0, 2), turned(2, 2))));
  names.emplace_back("level");
  if (options.offset)
    return;

  options.offset = { { 0, 0, plane.height } };
  names.emplace_back("offset");
  const double slice = plan.grid->GetSpacing()[2] / plan.views.GetScan().GetPixelSize().value_or(1);
  const auto needed = static_cast<std::size_t>(std::min(1.2 * plane.thickness / slice + 8, 1e9));
  if (auto size = plan.grid->GetLargestPossibleRegion().GetSize(); !options.size && !options.sweep && size[2] < needed)
  {
    size[2] = needed;
    options.size = size;
    names.emplace_back("size");
  }
}

} // namespace

void Adopt(const Alignment & found, const ReconstructionPlan & plan, ReconstructionOptions & options)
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
    Level(*found.plane, plan, options, names);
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
  return names.empty() ? "To go on, give `center`, or try some with 'lamino sweep'."
                       : fmt::format("To keep the given geometry instead, leave out {}.", fmt::join(names, " or "));
}

} // namespace lamino
