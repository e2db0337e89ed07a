#include "laminoBackprojector.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

/** Keeps positions, also of the voxels that fill up a block, within the kernels' 32.32 fixed point. */
constexpr double MaxPosition = 1U << 22U;

/** The lowest and highest value of one row of a matrix over a region. */
std::pair<double, double> GetRange(const std::array<double, 4> & row, const itk::ImageRegion<3> & region)
{
  std::pair range(row[3], row[3]);
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    const double first = row[axis] * static_cast<double>(region.GetIndex(axis));
    const double last = row[axis] * static_cast<double>(region.GetUpperIndex()[axis]);
    range.first += std::min(first, last);
    range.second += std::max(first, last);
  }
  return range;
}

void VerifyPositions(const std::array<double, 4> & row, itk::ImageRegion<3> region)
{
  region.PadByRadius(1);
  const auto [lowest, highest] = GetRange(row, region);
  if (!(lowest > -MaxPosition && highest < MaxPosition))
    Fail(fmt::format("The volume projects {:.3g} pixels away from the detector's corner, past the limit of {:.0f}. "
                     "Check its offset, its voxel size, the pixel size and the centre.",
                     std::max(-lowest, highest), MaxPosition));
}

} // namespace

Backprojector::Backprojector(Device::Pointer device, std::vector<ViewMatrix> matrices, const Region & volume)
  : m_Device(std::move(device))
  , m_Matrices(std::move(matrices))
  , m_Size{ { ToInt(volume.GetSize(0)), ToInt(volume.GetSize(1)), ToInt(volume.GetSize(2)), 0 } }
  , m_SliceStride(cl_long{ m_Size.s[0] } * m_Size.s[1])
{
  auto start = volume.GetIndex();
  const bool reversesZ = m_Matrices.front()[1][2] < 0;
  if (reversesZ)
  {
    start[2] = volume.GetUpperIndex()[2];
    m_FirstSlice = (m_Size.s[2] - 1) * m_SliceStride;
    m_SliceStride = -m_SliceStride;
  }
  VoxelSteps steps(m_Matrices.size());
  for (std::size_t view = 0; view < m_Matrices.size(); ++view)
    for (std::size_t axis = 0; axis < 2; ++axis)
    {
      auto & row = m_Matrices[view][axis];
      VerifyPositions(row, volume);
      row[3] = GetRange(row, Region(start, Region::SizeType::Filled(1))).first;
      row[2] = reversesZ ? -row[2] : row[2];
      std::copy_n(row.begin(), 3, steps[view][axis].begin());
    }

  // A built kernel may allow smaller work-groups than its device does.
  const DeviceInfo & info = m_Device->GetInfo();
  for (std::size_t maxItems = info.maxWorkGroupSize; info.hasFastLocalMemory && !m_UsesTiles;)
  {
    m_Plan = PlanTiles(info, steps, volume.GetSize(2), maxItems);
    if (!m_Plan)
      break;
    const std::size_t items = m_Plan->block[0] * m_Plan->block[1];
    maxItems = Kernel(m_Device, m_Plan->source, "backproject").Fit({ items, 1, 1 })[0];
    m_UsesTiles = maxItems == items;
  }
  if (!m_UsesTiles)
    m_Plan = PlanStrips(info, steps, volume.GetSize(2));
}

Buffer Backprojector::UploadMatrices(const Region & viewRegion) const
{
  std::vector<cl_long> fixedPoint;
  for (auto view = viewRegion.GetIndex(2); view <= viewRegion.GetUpperIndex()[2]; ++view)
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      auto row = m_Matrices.at(view)[axis];
      row[3] -= static_cast<double>(viewRegion.GetIndex(axis));
      for (const double entry : row)
        fixedPoint.push_back(std::llround(std::ldexp(entry, 32)));
    }
  return UploadTable(m_Device, fixedPoint);
}

std::array<std::size_t, 2> Backprojector::GetStripsSize(cl_int2 detector) const
{
  return { RoundUp(detector.s[1] + 2 * m_Plan->margin, m_Plan->lanes), detector.s[0] + 2 * ZeroStrips };
}

std::size_t Backprojector::CountViewsPerLaunch(cl_int2 detector) const
{
  // Offsets within a launch are 32-bit.
  constexpr std::size_t maxPixels = 1U << 30U;
  const auto [length, columns] = GetStripsSize(detector);
  if (length * columns > maxPixels)
    Fail(fmt::format("A view of {} x {} pixels is past the limit of {}.", detector.s[0], detector.s[1], maxPixels));
  const std::size_t room =
    m_UsesTiles ? maxPixels : std::min(maxPixels / 4, m_Device->GetInfo().maxAllocation / 4 / sizeof(float));
  return std::clamp<std::size_t>(room / (length * columns), 1, m_Plan->viewsPerLaunch);
}

void Backprojector::Add(const Buffer & views,
                        const Region & viewRegion,
                        const Buffer & volume,
                        const std::function<void(double)> & queued)
{
  const cl_int2 detector{ { ToInt(viewRegion.GetSize(0)), ToInt(viewRegion.GetSize(1)) } };
  const Buffer matrices = UploadMatrices(viewRegion);
  const std::size_t total = viewRegion.GetSize(2);
  const std::size_t perLaunch = EvenPartSize(total, CountViewsPerLaunch(detector));
  for (std::size_t first = 0; first < total; first += perLaunch)
  {
    const std::size_t count = std::min(perLaunch, total - first);
    if (m_UsesTiles)
      AddByTiles(views, detector, matrices, first, count, volume);
    else
      AddByStrips(views, detector, matrices, first, count, volume);
    queued(static_cast<double>(first + count) / static_cast<double>(total));
  }
}

void Backprojector::AddByTiles(const Buffer & views,
                               cl_int2 detector,
                               const Buffer & matrices,
                               std::size_t first,
                               std::size_t count,
                               const Buffer & volume)
{
  const WorkShape & block = m_Plan->block;
  const std::size_t items = block[0] * block[1];
  const cl::NDRange range(items * DivideRoundingUp(m_Size.s[0], block[0]), DivideRoundingUp(m_Size.s[1], block[1]),
                          DivideRoundingUp(m_Size.s[2], block[2]));
  Kernel(m_Device, m_Plan->source, "backproject")
    .RunShaped(range, { items, 1, 1 }, views, detector, matrices, ToInt(first), ToInt(count), volume, m_Size,
               m_FirstSlice, m_SliceStride);
}

void Backprojector::AddByStrips(const Buffer & views,
                                cl_int2 detector,
                                const Buffer & matrices,
                                std::size_t first,
                                std::size_t count,
                                const Buffer & volume)
{
  const auto [length, columns] = GetStripsSize(detector);
  const Buffer strips(m_Device, count * columns * length * sizeof(float));
  Kernel(m_Device, m_Plan->source, "make_strips")
    .RunShaped({ length / m_Plan->lanes, columns, count }, { 4, 64, 1 }, views, detector, ToInt(first), strips,
               ToInt(length));
  const WorkShape & block = m_Plan->block;
  const std::size_t span = m_Device->GetInfo().vectorWidth;
  Kernel(m_Device, m_Plan->source, "backproject")
    .RunShaped(cl::NDRange(DivideRoundingUp(m_Size.s[0], span), m_Size.s[1], DivideRoundingUp(m_Size.s[2], block[2])),
               { block[0] / span, block[1], 1 }, strips, detector, ToInt(length), matrices, ToInt(first), ToInt(count),
               volume, m_Size, m_FirstSlice, m_SliceStride);
}

bool IsSeen(const itk::ImageRegion<3> & detector,
            const std::vector<ViewMatrix> & matrices,
            const itk::ImageRegion<3> & region)
{
  const auto overlaps = [&](const ViewMatrix & matrix, unsigned int axis) {
    const auto [lowest, highest] = GetRange(matrix[axis], region);
    return highest > static_cast<double>(detector.GetIndex(axis) - 1) &&
           lowest < static_cast<double>(detector.GetUpperIndex()[axis] + 1);
  };
  return std::any_of(matrices.begin(), matrices.end(),
                     [&](const ViewMatrix & matrix) { return overlaps(matrix, 0) && overlaps(matrix, 1); });
}

itk::ImageRegion<3> CropToNeededRows(itk::ImageRegion<3> detector,
                                     const std::vector<ViewMatrix> & matrices,
                                     const itk::ImageRegion<3> & region)
{
  const auto top = static_cast<double>(detector.GetIndex(1));
  const auto bottom = static_cast<double>(detector.GetUpperIndex()[1]);
  double first = bottom;
  double last = top;
  for (const ViewMatrix & matrix : matrices)
  {
    const auto [lowest, highest] = GetRange(matrix[1], region);
    first = std::fmin(first, std::fmax(std::floor(lowest), top));
    last = std::fmax(last, std::fmin(std::ceil(highest), bottom));
  }
  detector.SetIndex(1, static_cast<itk::IndexValueType>(first));
  detector.SetSize(1, static_cast<itk::SizeValueType>(std::max(last - first, 0.0)) + 1);
  return detector;
}

} // namespace lamino
