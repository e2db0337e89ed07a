#include "laminoArithmetic.h"
#include "laminoRayProjector.h"

#include <cmath>

namespace lamino
{

void RayProjector::AddAdjoint(const Buffer & stack, const Buffer & volume) const
{
  // Views whose p is z take a faster program, so the others go apart.
  for (const bool isAlongZ : { true, false })
  {
    std::vector<const Group *> groups;
    for (const Group & group : m_Groups)
      if ((group.axes[0] == 2) == isAlongZ)
        groups.push_back(&group);
    if (!m_AdjointTiles.contains(isAlongZ))
      m_AdjointTiles[isAlongZ] = PlanAdjointTiles(groups);
    for (Backprojector & tiles : m_AdjointTiles[isAlongZ])
      tiles.Add(stack, GetStack(), volume, [](double /*fraction*/) {});
    if (m_AdjointTiles[isAlongZ].empty())
      for (const Group * group : groups)
        AddAdjointByStrips(*group, stack, volume);
  }
}

RayProjector::Region RayProjector::GetStack() const
{
  return itk::Size<3>{ { static_cast<std::size_t>(m_Detector.s[0]), static_cast<std::size_t>(m_Detector.s[1]),
                         m_Matrices.size() } };
}

std::vector<Backprojector> RayProjector::PlanAdjointTiles(const std::vector<const Group *> & groups) const
{
  if (groups.empty() || !m_Device->GetInfo().hasFastLocalMemory || m_IsFlat || IsCone(m_Matrices[0]))
    return {};
  std::vector<RayFootprint> footprints(m_Matrices.size());
  for (const Group * group : groups)
    for (std::size_t view = 0; view < group->views.size(); ++view)
    {
      const auto [slope, perColumn, perRow, columnsPerQ] = group->views[view].GetLocal({});
      const auto [p, q, s] = group->axes;
      const double length = std::hypot(slope[0] * m_Spacing[p], slope[1] * m_Spacing[q], m_Spacing[s]);
      // Only the size of a miss counts, so p may be turned round.
      const double sign = std::copysign(1, perRow[0]);
      footprints[group->indices[view]] = { { sign * perColumn[0], perColumn[1] },
                                           { sign * perRow[0], perRow[1] },
                                           length * m_RayWeight };
    }
  std::vector<Backprojector> tiles;
  for (const cl_float2 & shift : m_Shifts)
  {
    auto matrices = m_Matrices;
    for (ViewMatrix & matrix : matrices)
      matrix = Rebase(matrix, {}, { shift.s[0], shift.s[1] });
    // A shift does not change the plan, so only the first can fail.
    auto backprojector = Backprojector::ForRays(m_Device, std::move(matrices), m_Size, GetStack(), footprints);
    if (!backprojector)
      return {};
    tiles.push_back(std::move(*backprojector));
  }
  return tiles;
}

void RayProjector::AddAdjointByStrips(const Group & group, const Buffer & stack, const Buffer & volume) const
{
  const DeviceInfo & info = m_Device->GetInfo();
  const std::size_t stride = info.vectorWidth > 1 ? info.vectorWidth : 8;
  const Planes planes = MakePlanes(group.axes);
  planes.voxels.FillWithZeros();
  const bool isUpright = AreUpright(group.views);
  std::array<double, 2> reach{};
  double bend = 0;
  for (const RayView & view : group.views)
  {
    const auto own = view.GetReach();
    reach = { std::max(reach[0], own[0]), std::max(reach[1], own[1]) };
    bend = std::max(bend, view.GetBend());
  }
  const auto countTaps = [](double pixels) {
    return static_cast<std::size_t>(std::max(1.0, std::ceil(2 * pixels - 1e-6)));
  };
  const std::size_t columns = countTaps(reach[0]);
  const std::size_t rows = m_IsFlat ? 1 : std::max<std::size_t>(2, countTaps(reach[1]));
  // Several runs unroll all their taps.
  const std::size_t maxRuns = isUpright ? 8 : (columns * rows <= 16 && info.vectorWidth == 1 ? 8 : 1);
  const std::size_t runs = EvenPartSize(DivideRoundingUp(planes.size.s[0], stride), maxRuns);
  const std::size_t runRows = static_cast<std::size_t>(static_cast<double>(runs * stride) * reach[1]);
  const std::size_t margin = isUpright ? 2 * RoundUp(runRows + rows + 2, 8) : (m_IsFlat ? 0 : rows + 1);
  const auto source = Specialise("ProjectAdjoint.cl")
                        .Define("UPRIGHT", isUpright)
                        .Define("CONE", group.views.front().IsCone())
                        .Define("IS_CLOSE", bend > 0.005)
                        .Define("COLUMNS", ToInt(columns))
                        .Define("ROWS", ToInt(rows))
                        .Define("MARGIN", ToInt(margin))
                        .Define("RUNS", ToInt(runs))
                        .Define("STRIDE", ToInt(stride));
  const std::array<std::size_t, 2> stripsSize{ m_Detector.s[0] + 2 * (columns + 1), m_Detector.s[1] + 2 * margin };
  const std::size_t viewBytes = ToInt(stripsSize[0] * stripsSize[1]) * sizeof(float);
  const std::size_t perLaunch = EvenPartSize(
    group.views.size(), std::clamp<std::size_t>(std::min(info.maxAllocation, info.globalMemory / 32) / viewBytes, 1,
                                                m_IsFlat ? 4096 : 128));
  const Buffer strips(m_Device, perLaunch * viewBytes);
  const cl::NDRange voxels(DivideRoundingUp(planes.size.s[0], runs * stride) * stride / info.vectorWidth,
                           planes.size.s[1], planes.size.s[2]);
  const WorkShape tuned = info.GetShape("adjoint", { 8, 4, 8 });
  const WorkShape shape =
    m_IsFlat ? WorkShape{ 16, 1, 16 } : WorkShape{ stride / info.vectorWidth, tuned[1], tuned[2] };
  for (std::size_t first = 0; first < group.views.size(); first += perLaunch)
    for (const cl_float2 & shift : m_Shifts)
    {
      const std::size_t count = std::min(perLaunch, group.views.size() - first);
      Kernel(m_Device, source, "make_strips")
        .RunShaped({ stripsSize[1], stripsSize[0], count }, m_IsFlat ? WorkShape{ 1, 128, 1 } : WorkShape{ 32, 8, 1 },
                   stack, m_Detector, group.table, ToInt(first), planes.spacing, shift, m_RayWeight, strips);
      Kernel(m_Device, source, "gather_rays")
        .RunShaped(voxels, shape, strips, m_Detector, group.table, ToInt(first), ToInt(count), shift, planes.voxels,
                   planes.size);
    }
  Reorder(source, volume, planes, true);
}

} // namespace lamino
