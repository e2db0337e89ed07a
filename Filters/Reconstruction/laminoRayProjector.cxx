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

  const auto getMiddle = [&](unsigned int axis) {
    return static_cast<double>(stack.GetIndex(axis)) + std::floor(m_Detector.s[axis] / 2.0);
  };
  const auto firstVoxel = GetCorners(volume)[0];
  std::map<std::array<unsigned int, 3>, std::pair<std::vector<RayView>, std::vector<RayView::KernelArgument>>> sorted;
  for (std::size_t index = 0; index < matrices.size(); ++index)
  {
    const RayView view(Rebase(matrices[index], firstVoxel, { getMiddle(0), getMiddle(1) }), m_Size, m_IsFlat);
    auto & [views, table] = sorted[view.GetAxes()];
    views.push_back(view);
    table.push_back(view.ToKernelArgument(index));
  }
  for (auto & [axes, group] : sorted)
    m_Groups.push_back({ axes, std::move(group.first), UploadTable(m_Device, group.second) });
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

RayProjector::Planes RayProjector::MakePlanes(const Group & group) const
{
  const std::array<std::size_t, 3> strides{ 1, m_Size[0], m_Size[0] * m_Size[1] };
  const std::array<std::size_t, 3> pads{ RayView::Pad, m_IsFlat ? 0 : RayView::Pad, 0 };
  Planes planes{};
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    planes.size.s[axis] = ToInt(m_Size[group.axes[axis]]);
    planes.strides.s[axis] = static_cast<cl_long>(strides[group.axes[axis]]);
    planes.spacing.s[axis] = static_cast<float>(m_Spacing[group.axes[axis]]);
    planes.padded[axis] = m_Size[group.axes[axis]] + 2 * pads[axis];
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
  const WorkShape shape{ 32, planes.strides.s[1] == 1 ? 8U : 1U, planes.strides.s[1] == 1 ? 1U : 8U };
  Kernel(m_Device, source, "reorder")
    .RunShaped({ planes.padded[0], planes.padded[1], planes.padded[2] }, shape, volume, planes.size, planes.strides,
               planes.voxels, cl_int{ isBack });
}

void RayProjector::Project(const Buffer & volume,
                           const Buffer & stack,
                           const std::function<void(double)> & queued) const
{
  const std::size_t lanes = m_Device->GetInfo().vectorWidth;
  const auto source = Specialise("Project.cl").Define("SPAN", ToInt(lanes > 1 ? lanes : 32));
  Kernel kernel(m_Device, source, "project");
  const WorkShape shape =
    kernel.Fit({ 32 / lanes, m_IsFlat ? 8 : m_Device->GetInfo().GetShape("projection", { 32, 4, 1 })[1], 1 });
  const auto width = static_cast<std::size_t>(m_Detector.s[0]);
  const std::size_t total = stack.GetSize() / sizeof(float) / width / m_Detector.s[1];
  const std::size_t perLaunch = m_IsFlat ? 1U << 15U : 32;
  std::size_t done = 0;
  for (const Group & group : m_Groups)
  {
    const Planes planes = MakePlanes(group);
    Reorder(source, volume, planes, false);
    for (std::size_t first = 0; first < group.views.size(); first += perLaunch)
    {
      const std::size_t count = std::min(perLaunch, group.views.size() - first);
      const cl::NDRange items =
        m_IsFlat ? cl::NDRange(DivideRoundingUp(width, lanes), count)
                 : cl::NDRange(count * shape[0], width, DivideRoundingUp(m_Detector.s[1], shape[0] * lanes));
      for (std::size_t ray = 0; ray < m_Shifts.size(); ++ray)
        kernel.RunShaped(items, shape, planes.voxels, planes.size, planes.spacing, group.table, ToInt(first),
                         ToInt(count), stack, m_Detector, m_Shifts[ray], 1 / static_cast<float>(m_Shifts.size()),
                         cl_int{ ray > 0 });
      if (queued)
        queued(static_cast<double>(done += count) / static_cast<double>(total));
    }
  }
}

void RayProjector::AddAdjoint(const Buffer & stack, const Buffer & volume) const
{
  const DeviceInfo & info = m_Device->GetInfo();
  const std::size_t stride = info.vectorWidth > 1 ? info.vectorWidth : 8;
  for (const Group & group : m_Groups)
  {
    const Planes planes = MakePlanes(group);
    planes.voxels.FillWithZeros();
    const bool isUpright = std::all_of(group.views.begin(), group.views.end(), std::mem_fn(&RayView::IsUpright));
    std::array<double, 2> reach{};
    double bend = 0;
    for (const RayView & view : group.views)
    {
      const auto own = view.GetReach(isUpright);
      reach = { std::max(reach[0], own[0]), std::max(reach[1], own[1]) };
      bend = std::max(bend, view.GetBend());
    }
    const auto countTaps = [](double pixels) {
      return std::max<std::size_t>(1, static_cast<std::size_t>(std::ceil(2 * pixels - 1e-6)));
    };
    const std::size_t columns = countTaps(reach[0]);
    const std::size_t rows = m_IsFlat ? 1 : std::max<std::size_t>(2, countTaps(reach[1]));
    // A run unrolls all its taps.
    const std::size_t maxRuns = isUpright ? 8 : (columns * rows <= 16 && info.vectorWidth == 1 ? 4 : 1);
    const std::size_t runs = EvenPartSize(DivideRoundingUp(planes.size.s[0], stride), maxRuns);
    const std::size_t runRows = static_cast<std::size_t>(static_cast<double>(runs * stride) * reach[1]);
    const std::size_t margin = isUpright ? 2 * RoundUp(runRows + rows + 2, 8) : (m_IsFlat ? 0 : rows);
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
                     stack, m_Detector, group.table, ToInt(first), planes.spacing, shift,
                     1 / static_cast<float>(m_Shifts.size()), strips);
        Kernel(m_Device, source, "gather_rays")
          .RunShaped(voxels, shape, strips, m_Detector, group.table, ToInt(first), ToInt(count), shift, planes.voxels,
                     planes.size);
      }
    Reorder(source, volume, planes, true);
  }
}

} // namespace lamino
