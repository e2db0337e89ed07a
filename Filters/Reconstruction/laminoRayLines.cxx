#include "laminoRayLines.h"

#include "laminoArithmetic.h"

#include <cmath>

namespace lamino
{
namespace
{

constexpr std::size_t Cell = 64;
constexpr std::size_t MaxPlanes = 48;
constexpr double MaxSlope = 2;

/** The most voxels along p per plane wherever cells may lie, or infinity past the limit. */
double FindSteepest(const std::vector<RayView> & views, const std::array<std::size_t, 3> & size)
{
  // That is how their axes were chosen.
  if (!views.front().IsCone())
    return 1;
  const auto middle = views.front().GetMiddle();
  const double alongP =
    static_cast<double>(size[0] + MaxPlanes * static_cast<std::size_t>(MaxSlope)) / 2 + Cell + RayView::Pad;
  const double alongS = static_cast<double>(size[2] + MaxPlanes) / 2;
  double steepest = 0;
  for (const RayView & view : views)
    for (const double p : { -alongP, alongP })
      for (const double s : { -alongS, alongS })
      {
        const double slope = std::abs(view.GetLocal({ middle[0] + p, 0, middle[2] + s }).slope[0]);
        steepest = slope < MaxSlope ? std::max(steepest, slope) : HUGE_VAL;
      }
  // Rounded, so that the parts of a scan share a few programs.
  return std::ceil(steepest * 4) / 4;
}

} // namespace

std::optional<RayLines> PlanLines(const Device::Pointer & device,
                                  const std::vector<RayView> & views,
                                  const std::array<std::size_t, 3> & size)
{
  const DeviceInfo & info = device->GetInfo();
  const WorkShape shape{ 8, std::min<std::size_t>(32, info.maxWorkGroupSize / 8), 1 };
  const std::size_t items = shape[0] * shape[1];
  if (!info.hasFastLocalMemory || size[0] * views.size() * MaxPlanes < info.workPerLaunch)
    return std::nullopt;
  const double slope = FindSteepest(views, size);
  for (std::size_t planes = MaxPlanes; planes >= 16 && slope <= MaxSlope; planes -= 8)
  {
    const auto drift = static_cast<std::size_t>(std::ceil(slope * static_cast<double>(planes - 1) / 2));
    const std::size_t width = Cell + 2 * drift + 3;
    if (width > items || planes * width * sizeof(cl_float2) + 64 > info.localMemory)
      continue;
    auto source = ProgramSource::Library("ProjectLines.cl");
    source.Define("FLAT", true)
      .DefineLanes(1)
      .Define("ITEMS", items)
      .Define("CELL", Cell)
      .Define("PLANES", planes)
      .Define("TILE_WIDTH", width)
      .LimitRegisters(64);
    // The first cell starts half a voxel before the first ray that can meet the volume.
    const cl_int origin = ToInt(RayView::Pad) - 1 - ToInt(2 * drift) - 2;
    if (Kernel(device, source, "project").Fit(shape) == shape)
      return RayLines{ std::move(source), shape, planes, DivideRoundingUp(size[0] + 2 * drift + 2, Cell), origin };
  }
  return std::nullopt;
}

} // namespace lamino
