#include "laminoRayProjector.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoSupersampling.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

#include <map>

namespace lamino
{

std::pair<double, double> CountVoxelsPerPixel(const std::vector<ViewMatrix> & matrices,
                                              const itk::ImageRegion<3> & region,
                                              const VolumeImage::SpacingType & spacing)
{
  const auto corners = GetCorners(region);
  const std::array middle{ (corners[0][0] + corners[7][0]) / 2, (corners[0][1] + corners[7][1]) / 2,
                           (corners[0][2] + corners[7][2]) / 2 };
  std::pair<double, double> range(HUGE_VAL, 0);
  for (const ViewMatrix & matrix : matrices)
  {
    const auto pixel = ProjectVoxel(matrix, middle);
    const auto getGradient = [&](unsigned int axis) {
      return (matrix[0][axis] - pixel[0] * matrix[2][axis]) / pixel[2] / spacing[axis];
    };
    const double width =
      1 / std::sqrt(std::pow(getGradient(0), 2) + std::pow(getGradient(1), 2) + std::pow(getGradient(2), 2));
    for (unsigned int axis = 0; axis < (region.GetSize(2) > 1 ? 3 : 2); ++axis)
      range = { std::min(range.first, width / spacing[axis]), std::max(range.second, width / spacing[axis]) };
  }
  return range;
}

std::size_t ChooseRaysPerDetector(const std::vector<ViewMatrix> & matrices,
                                  const itk::ImageRegion<3> & region,
                                  const VolumeImage::SpacingType & spacing)
{
  // Rays a little more than a voxel apart still meet every voxel.
  return static_cast<std::size_t>(
    std::clamp<double>(std::ceil(CountVoxelsPerPixel(matrices, region, spacing).second - 0.25), 1, MaxRaysPerAxis));
}

RayProjector::RayProjector(Device::Pointer device,
                           const std::vector<ViewMatrix> & matrices,
                           const Region & volume,
                           const VolumeImage::SpacingType & spacing,
                           const Region & stack,
                           std::size_t raysPerDetector)
  : m_Device(std::move(device))
  , m_Size(volume.GetSize())
  , m_Spacing(spacing)
  , m_Detector{ { ToInt(stack.GetSize(0)), ToInt(stack.GetSize(1)) } }
  , m_IsFlat(IsFlat(matrices, volume, stack))
{
  VerifyProjectable(matrices, volume);
  for (const double v : SpreadSamples(m_IsFlat ? 1 : raysPerDetector))
    for (const double u : SpreadSamples(raysPerDetector))
      m_Shifts.push_back({ { static_cast<float>(u), static_cast<float>(v) } });

  m_RayWeight = 1 / static_cast<float>(m_Shifts.size());

  const auto firstVoxel = GetCorners(volume)[0];
  const auto firstPixel = GetCorners(stack)[0];
  std::map<std::array<unsigned int, 3>, std::multimap<std::pair<bool, double>, std::pair<RayView, std::size_t>>> sorted;
  const bool mayBundle = !m_IsFlat && m_Device->GetInfo().hasFastLocalMemory;
  for (const ViewMatrix & matrix : matrices)
  {
    m_Matrices.push_back(Rebase(matrix, firstVoxel, { firstPixel[0], firstPixel[1] }));
    const RayView view(
      Rebase(m_Matrices.back(), {}, { std::floor(m_Detector.s[0] / 2.0), std::floor(m_Detector.s[1] / 2.0) }), m_Size,
      m_IsFlat);
    sorted[view.GetAxes()].emplace(mayBundle ? GetDirectionKey(view) : std::pair(false, 0.0),
                                   std::pair(view, m_Matrices.size() - 1));
  }
  for (const auto & [axes, views] : sorted)
  {
    Group & group = m_Groups.emplace_back();
    group.axes = axes;
    std::vector<RayView::KernelArgument> table;
    for (const auto & [key, entry] : views)
    {
      const auto & [view, index] = entry;
      group.views.push_back(view);
      group.indices.push_back(index);
      table.push_back(view.ToKernelArgument(index));
    }
    group.table = UploadTable(m_Device, table);
    const std::array size{ m_Size[axes[0]], m_Size[axes[1]], m_Size[axes[2]] };
    if (m_IsFlat)
      group.lines = PlanLines(m_Device, group.views, size);
    else
      group.bundles = BundleRays(m_Device, group.views, size, { stack.GetSize(0), stack.GetSize(1) });
    if (group.bundles)
      group.bundleTable = UploadTable(m_Device, group.bundles->bundles);
  }
}

double RayProjector::CountScratchBytes(const itk::Size<3> & volume)
{
  const auto getPadded = [&](unsigned int axis) { return static_cast<double>(volume[axis] + 2 * RayView::Pad); };
  return getPadded(0) * getPadded(1) * getPadded(2) * sizeof(float);
}

ProgramSource RayProjector::Specialise(const char * fileName) const
{
  return ProgramSource::Library(fileName).Define("FLAT", m_IsFlat).DefineLanes(m_Device->GetInfo().vectorWidth);
}

RayProjector::Planes RayProjector::MakePlanes(const std::array<unsigned int, 3> & axes) const
{
  const std::array<std::size_t, 3> strides{ 1, m_Size[0], m_Size[0] * m_Size[1] };
  const std::array<std::size_t, 3> pads{ RayView::Pad, m_IsFlat ? 0 : RayView::Pad, 0 };
  Planes planes{};
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    planes.size.s[axis] = ToInt(m_Size[axes[axis]]);
    planes.strides.s[axis] = static_cast<cl_long>(strides[axes[axis]]);
    planes.spacing.s[axis] = static_cast<float>(m_Spacing[axes[axis]]);
    planes.padded[axis] = m_Size[axes[axis]] + 2 * pads[axis];
  }
  planes.voxels = Buffer(m_Device, ToInt(planes.padded[0] * planes.padded[1]) * planes.padded[2] * sizeof(float));
  return planes;
}

void RayProjector::Reorder(const ProgramSource & source,
                           const Buffer & volume,
                           const Planes & planes,
                           bool isBack) const
{
  // Eight neighbours along the volume's own x share a read.
  const WorkShape shape{ 32, planes.strides.s[2] == 1 ? 1U : 8U, planes.strides.s[2] == 1 ? 8U : 1U };
  Kernel(m_Device, source, "reorder")
    .RunShaped({ planes.padded[0], planes.padded[1], planes.padded[2] }, shape, volume, planes.size, planes.strides,
               planes.voxels, cl_int{ isBack });
}

void RayProjector::Project(const Buffer & volume,
                           const Buffer & stack,
                           const std::function<void(double)> & queued) const
{
  stack.FillWithZeros();
  std::size_t done = 0;
  for (const Group & group : m_Groups)
  {
    const Queued report = [&](std::size_t views) {
      if (queued)
        queued(static_cast<double>(done + views) / static_cast<double>(m_Matrices.size()));
    };
    if (group.bundles)
      ProjectByTiles(group, volume, stack, report);
    else if (group.lines)
      ProjectByLines(group, volume, stack, report);
    else
      ProjectRayByRay(group, volume, stack, report);
    done += group.views.size();
  }
}

void RayProjector::ProjectByTiles(const Group & group,
                                  const Buffer & volume,
                                  const Buffer & stack,
                                  const Queued & queued) const
{
  const auto & [source, items, runs, bundles] = group.bundles.value();
  Planes planes = MakePlanes({ group.axes[1], group.axes[0], group.axes[2] });
  Reorder(source, volume, planes, false);
  // The kernel counts along (p, q, s) all the same.
  std::swap(planes.size.s[0], planes.size.s[1]);
  std::swap(planes.spacing.s[0], planes.spacing.s[1]);

  Kernel kernel(m_Device, source, "project");
  const std::size_t total = bundles.size() / runs.size();
  const std::size_t perLaunch = EvenPartSize(total, 32);
  for (std::size_t first = 0; first < total; first += perLaunch)
  {
    const std::size_t end = std::min(first + perLaunch, total);
    for (std::size_t run = 0; run < runs.size(); ++run)
    {
      std::array<std::size_t, 2> cells{};
      for (std::size_t bundle = first; bundle < end; ++bundle)
        for (std::size_t axis = 0; axis < 2; ++axis)
          cells[axis] = std::max(cells[axis], runs[run].cellCounts[bundle][axis]);
      for (const cl_float2 & shift : m_Shifts)
        kernel.RunShaped({ (end - first) * items, cells[0], cells[1] }, { items, 1, 1 }, planes.voxels, planes.size,
                         planes.spacing, group.table, group.bundleTable, ToInt(run * total + first), runs[run].planes,
                         stack, m_Detector, shift, m_RayWeight);
    }
    queued(end < total ? bundles[end].firstView : group.views.size());
  }
}

void RayProjector::ProjectByLines(const Group & group,
                                  const Buffer & volume,
                                  const Buffer & stack,
                                  const Queued & queued) const
{
  const auto & [source, shape, perRun, cells, origin] = group.lines.value();
  const Planes planes = MakePlanes(group.axes);
  Reorder(source, volume, planes, false);
  Kernel kernel(m_Device, source, "project");
  for (std::size_t first = 0; first < planes.padded[2]; first += perRun)
    for (const cl_float2 & shift : m_Shifts)
      kernel.RunShaped({ cells * shape[0], group.views.size() }, shape, planes.voxels, planes.size, planes.spacing,
                       group.table, ToInt(group.views.size()), origin, ToInt(first), stack, m_Detector, shift,
                       m_RayWeight);
  queued(group.views.size());
}

void RayProjector::ProjectRayByRay(const Group & group,
                                   const Buffer & volume,
                                   const Buffer & stack,
                                   const Queued & queued) const
{
  const std::size_t lanes = m_Device->GetInfo().vectorWidth;
  const auto source = Specialise("Project.cl").Define("SPAN", ToInt(lanes > 1 ? lanes : 32));
  Kernel kernel(m_Device, source, "project");
  const WorkShape shape =
    kernel.Fit({ 32 / lanes, m_IsFlat ? 8 : m_Device->GetInfo().GetShape("projection", { 32, 4, 1 })[1], 1 });
  const auto width = static_cast<std::size_t>(m_Detector.s[0]);
  const std::size_t perLaunch = m_IsFlat ? 1U << 15U : 32;
  const Planes planes = MakePlanes(group.axes);
  Reorder(source, volume, planes, false);
  for (std::size_t first = 0; first < group.views.size(); first += perLaunch)
  {
    const std::size_t count = std::min(perLaunch, group.views.size() - first);
    const cl::NDRange items =
      m_IsFlat ? cl::NDRange(DivideRoundingUp(width, lanes), count)
               : cl::NDRange(count * shape[0], width, DivideRoundingUp(m_Detector.s[1], shape[0] * lanes));
    for (const cl_float2 & shift : m_Shifts)
      kernel.RunShaped(items, shape, planes.voxels, planes.size, planes.spacing, group.table, ToInt(first),
                       ToInt(count), stack, m_Detector, shift, m_RayWeight);
    queued(first + count);
  }
}

} // namespace lamino
