#include "laminoBackprojector.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoKernel.h"
#include "laminoSupersampling.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace lamino
{
namespace
{

/** The depth's fixed point in Backproject.cl. It changes slowly, and stays small. */
constexpr int DepthBits = 48;

/** How many columns a slice reaches past the detector, unless that is too many to fill with zeros. */
std::optional<std::size_t> FindOverhang(const std::vector<ViewMatrix> & matrices,
                                        const cl_int4 & size,
                                        const itk::ImageRegion<3> & detector)
{
  // With the voxels that fill up the last vectors and runs, and with any supersampling.
  const auto corners = GetCorners({ { { -1, -1, 0 } }, { { size.s[0] + 18UL, size.s[1] + VoxelRuns + 2, 1 } } });
  const auto first = static_cast<double>(detector.GetIndex(0));
  const auto width = static_cast<double>(detector.GetSize(0));
  double overhang = 0;
  for (const ViewMatrix & matrix : matrices)
    for (std::size_t corner = 0; corner < 4; ++corner)
    {
      const auto [u, v, depth] = ProjectVoxel(matrix, corners[corner]);
      overhang = depth > 0 ? std::max({ overhang, first - u, u - (first + width - 1) }) : HUGE_VAL;
    }
  return overhang < width ? std::optional(static_cast<std::size_t>(overhang) + 1) : std::nullopt;
}

/** Beam::bends, with a voxel to spare for supersampling. */
std::array<double, 3> MeasureBends(const std::vector<ViewMatrix> & matrices, const cl_int4 & size)
{
  const itk::ImageRegion<3> region({ { -1, -1, -1 } }, { { size.s[0] + 2UL, size.s[1] + 2UL, size.s[2] + 2UL } });
  std::array<double, 3> bends{};
  for (const ViewMatrix & matrix : matrices)
  {
    const double scale = IsCone(matrix) ? 1 / GetRange(matrix, 2, region).first : 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      bends[axis] = std::max(bends[axis], std::abs(matrix[2][axis]) * scale);
  }
  return bends;
}

/** How positions move per voxel at the corners of a region in a cone, or nothing if the depth changes so fast there
 * that tiles cannot follow it. */
std::optional<VoxelSteps> MeasureCone(const std::vector<ViewMatrix> & matrices, const cl_int4 & size, bool isFlat)
{
  // With the voxels that fill up the last blocks.
  const std::size_t rim = isFlat ? MaxLineBlock : 32;
  const auto all =
    GetCorners(itk::Size<3>{ { size.s[0] + rim, size.s[1] + rim, size.s[2] + std::min(size.s[2] / 8UL, 64UL) } });
  const std::vector corners(all.begin(), all.begin() + (isFlat ? 4 : 8));
  VoxelSteps steps;
  steps.reserve(matrices.size() * corners.size());
  for (const ViewMatrix & matrix : matrices)
    for (const auto & corner : corners)
    {
      const auto at = ProjectVoxel(matrix, corner);
      auto & step = steps.emplace_back();
      for (unsigned int along = 0; along < 3; ++along)
      {
        if (!(std::abs(matrix[2][along]) < 0.005 * at[2]))
          return std::nullopt;
        // The corners are only close to the worst place.
        for (unsigned int axis = 0; axis < 2; ++axis)
          step[axis][along] = 1.03 * (matrix[axis][along] - at[axis] * matrix[2][along]) / at[2];
      }
    }
  return steps;
}

} // namespace

Backprojector::Backprojector(Device::Pointer device,
                             std::vector<ViewMatrix> matrices,
                             const Region & volume,
                             const Options & options)
  : Backprojector(std::move(device), std::move(matrices), volume, options, {})
{}

std::optional<Backprojector> Backprojector::ForRays(Device::Pointer device,
                                                    std::vector<ViewMatrix> matrices,
                                                    const Region & volume,
                                                    const Region & detector,
                                                    std::vector<RayFootprint> footprints)
{
  Backprojector backprojector(std::move(device), std::move(matrices), volume, { detector, 1, false },
                              std::move(footprints));
  return backprojector.m_Plan->method == BackprojectionMethod::Tiles ? std::optional(std::move(backprojector))
                                                                     : std::nullopt;
}

Backprojector::Backprojector(Device::Pointer device,
                             std::vector<ViewMatrix> matrices,
                             const Region & volume,
                             const Options & options,
                             std::vector<RayFootprint> footprints)
  : m_Device(std::move(device))
  , m_Matrices(std::move(matrices))
  , m_Footprints(std::move(footprints))
  , m_Size{ { ToInt(volume.GetSize(0)), ToInt(volume.GetSize(1)), ToInt(volume.GetSize(2)), 0 } }
  , m_SliceStride(cl_long{ m_Size.s[0] } * m_Size.s[1])
{
  VerifyProjectable(m_Matrices, volume);
  const bool isFlat = IsFlat(m_Matrices, volume, options.detector);
  const bool isCone = IsCone(m_Matrices[0]);
  const auto places = SpreadSamples(options.raysPerVoxel);
  for (const double z : isFlat ? SpreadSamples(1) : places)
    for (const double y : places)
      for (const double x : places)
        m_Shifts.push_back({ x, y, z });

  auto start = GetCorners(volume)[0];
  const bool reversesZ = m_Matrices.front()[1][2] < 0;
  if (reversesZ)
  {
    start[2] += m_Size.s[2] - 1;
    m_FirstSlice = (m_Size.s[2] - 1) * m_SliceStride;
    m_SliceStride = -m_SliceStride;
  }
  std::optional<VoxelSteps> steps(std::in_place);
  for (ViewMatrix & matrix : m_Matrices)
  {
    matrix = Rebase(matrix, start, { 0, 0 });
    for (auto & row : matrix)
      row[2] = reversesZ ? -row[2] : row[2];
    steps->push_back(
      { { { matrix[0][0], matrix[0][1], matrix[0][2] }, { matrix[1][0], matrix[1][1], matrix[1][2] } } });
  }
  const DeviceInfo & info = m_Device->GetInfo();
  const bool mayTile = info.hasFastLocalMemory;
  if (isCone && mayTile)
    steps = MeasureCone(m_Matrices, m_Size, isFlat);
  const Beam beam{ isCone, isCone && options.weighsByDepth, MeasureBends(m_Matrices, m_Size) };

  // A built kernel may allow smaller work-groups than its device does.
  for (std::size_t maxItems = info.maxWorkGroupSize; mayTile && steps && !m_Plan;)
  {
    if (!m_Footprints.empty())
      m_Plan = PlanRayTiles(info, *steps, m_Footprints, volume.GetSize(2), maxItems);
    else
      m_Plan = isFlat ? PlanLine(info, *steps, beam, volume.GetSize(), maxItems)
                      : PlanTiles(info, *steps, beam, volume.GetSize(2), maxItems);
    if (!m_Plan)
      break;
    const std::size_t items = m_Plan->block[0] * m_Plan->block[1];
    maxItems = Kernel(m_Device, m_Plan->source, "backproject").Fit({ items, 1, 1 })[0];
    if (maxItems != items)
      m_Plan.reset();
  }
  if (!m_Plan)
    m_Plan = isCone || isFlat ? PlanVoxels(info, beam, isFlat,
                                           isFlat ? FindOverhang(m_Matrices, m_Size, options.detector) : std::nullopt)
                              : PlanStrips(info, *steps, volume.GetSize(2));
}

Buffer Backprojector::UploadMatrices(const Region & viewRegion, std::array<double, 3> shift) const
{
  std::array pixel{ static_cast<double>(viewRegion.GetIndex(0)), static_cast<double>(viewRegion.GetIndex(1)) };
  const bool areFloats = m_Plan->method == BackprojectionMethod::Voxels;
  for (unsigned int axis = 0; axis < 3 && areFloats; ++axis)
    shift[axis] += std::floor(m_Size.s[axis] / 2.0);
  if (areFloats)
    pixel = { pixel[0] - static_cast<double>(m_Plan->margin), pixel[1] - 2 };
  const std::size_t rows = IsCone(m_Matrices[0]) ? 3 : 2;
  std::vector<cl_long> fixedPoint;
  std::vector<float> floats;
  for (auto view = viewRegion.GetIndex(2); view <= viewRegion.GetUpperIndex()[2]; ++view)
  {
    ViewMatrix matrix = Rebase(m_Matrices.at(view), shift, pixel);
    if (!areFloats && m_Plan->isFlat)
    {
      for (auto & row : matrix)
        row = { row[0], row[1] * static_cast<double>(m_Plan->block[2]), row[1], row[3] };
      // With v at 0.5 throughout, the tile is row 0.
      std::ranges::transform(matrix[2], matrix[1].begin(), [](double depth) { return depth / 2; });
    }
    if (areFloats && !IsCone(m_Matrices[0]))
      for (std::size_t entry = 0; entry < 4; ++entry)
      {
        // Sums of these are exact in float up to 16,384 pixels.
        const double coarse = std::round(matrix[0][entry] * 1024) / 1024;
        matrix[1][entry] = std::exchange(matrix[0][entry], coarse) - coarse;
      }
    for (std::size_t row = 0; row < rows; ++row)
      for (const double entry : matrix[row])
        if (areFloats)
          floats.push_back(static_cast<float>(entry));
        else
          fixedPoint.push_back(std::llround(std::ldexp(entry, row < 2 ? 32 : DepthBits)));
    if (!m_Footprints.empty())
    {
      const RayFootprint & footprint = m_Footprints.at(view);
      const std::array entries{ footprint.perColumn[0],
                                footprint.perColumn[1],
                                footprint.perRow[0],
                                footprint.perRow[1],
                                footprint.weight != 0 ? footprint.GetReach() : 0,
                                footprint.weight };
      cl_float8 packed{};
      std::ranges::copy(entries, packed.s);
      fixedPoint.resize(fixedPoint.size() + 4);
      std::memcpy(&fixedPoint.back() - 3, &packed, sizeof(packed));
    }
  }
  return areFloats ? UploadTable(m_Device, floats) : UploadTable(m_Device, fixedPoint);
}

std::array<std::size_t, 2> Backprojector::GetStripsSize(cl_int2 detector) const
{
  return { RoundUp(detector.s[1] + 2 * m_Plan->margin, m_Plan->lanes), detector.s[0] + 2 * ZeroStrips };
}

std::size_t Backprojector::GetScratchLimit(const DeviceInfo & device)
{
  return std::min(device.maxAllocation / 4, device.globalMemory / 8);
}

std::size_t Backprojector::CountViewsPerLaunch(cl_int2 detector) const
{
  // Offsets within a launch are 32-bit.
  constexpr std::size_t maxPixels = 1U << 30U;
  auto [length, columns] = GetStripsSize(detector);
  if (m_Plan->method == BackprojectionMethod::Voxels)
    std::tie(length, columns) =
      std::pair(2 * (detector.s[1] + (m_Plan->isFlat ? 0 : 4)), detector.s[0] + 2 * m_Plan->margin);
  if (length * columns > maxPixels)
    Fail(fmt::format("A view of {} x {} pixels is past the limit of {}.", detector.s[0], detector.s[1], maxPixels));
  const std::size_t room = m_Plan->method == BackprojectionMethod::Tiles
                             ? maxPixels
                             : std::min(maxPixels / 4, GetScratchLimit(m_Device->GetInfo()) / sizeof(float));
  return std::clamp<std::size_t>(room / (length * columns), 1, m_Plan->viewsPerLaunch);
}

void Backprojector::Add(const Buffer & views,
                        const Region & viewRegion,
                        const Buffer & volume,
                        const std::function<void(double)> & queued)
{
  const cl_int2 detector{ { ToInt(viewRegion.GetSize(0)), ToInt(viewRegion.GetSize(1)) } };
  const std::size_t total = viewRegion.GetSize(2);
  const std::size_t perLaunch = EvenPartSize(total, CountViewsPerLaunch(detector));
  Buffer shares = views;
  if (m_Shifts.size() > 1)
  {
    shares = Buffer(m_Device, views.GetSize());
    CopyBytes(views, 0, shares, 0, views.GetSize());
    Scale(shares, 1 / static_cast<double>(m_Shifts.size()));
  }
  const auto add =
    m_Plan->method == BackprojectionMethod::Tiles
      ? &Backprojector::AddByTiles
      : (m_Plan->method == BackprojectionMethod::Strips ? &Backprojector::AddByStrips : &Backprojector::AddByVoxels);
  for (std::size_t ray = 0; ray < m_Shifts.size(); ++ray)
  {
    const Buffer matrices = UploadMatrices(viewRegion, m_Shifts[ray]);
    for (std::size_t first = 0; first < total; first += perLaunch)
    {
      const std::size_t count = std::min(perLaunch, total - first);
      (this->*add)({ shares, detector, matrices, first, count }, volume);
      queued(static_cast<double>(ray * total + first + count) / static_cast<double>(m_Shifts.size() * total));
    }
  }
}

void Backprojector::AddByVoxels(const Launch & launch, const Buffer & volume)
{
  const auto & [views, detector, matrices, first, count] = launch;
  const std::size_t width = detector.s[0] + 2 * m_Plan->margin;
  const std::size_t height = detector.s[1] + (m_Plan->isFlat ? 0 : 4);
  const Buffer padded(m_Device, count * width * height * sizeof(cl_float2));
  Kernel(m_Device, m_Plan->source, "pad_views")
    .RunShaped({ width, height, count }, { 128, 1, 1 }, views, detector, ToInt(m_Plan->margin), ToInt(first), padded);
  const WorkShape & block = m_Plan->block;
  Kernel(m_Device, m_Plan->source, "backproject")
    .RunShaped(
      cl::NDRange(DivideRoundingUp(m_Size.s[0], m_Plan->lanes), DivideRoundingUp(m_Size.s[1], VoxelRuns), m_Size.s[2]),
      { block[0] / m_Plan->lanes, block[1] / VoxelRuns, block[2] }, padded, detector, ToInt(m_Plan->margin), matrices,
      ToInt(first), ToInt(count), volume, m_Size, m_FirstSlice, m_SliceStride);
}

void Backprojector::AddByTiles(const Launch & launch, const Buffer & volume)
{
  const auto & [views, detector, matrices, first, count] = launch;
  const WorkShape & block = m_Plan->block;
  const std::size_t items = block[0] * block[1];
  const cl::NDRange range(items * DivideRoundingUp(m_Size.s[0], block[0]),
                          DivideRoundingUp(m_Size.s[1], block[1] * (m_Plan->isFlat ? block[2] : 1)),
                          DivideRoundingUp(m_Size.s[2], block[2]));
  Kernel(m_Device, m_Plan->source, "backproject")
    .RunShaped(range, { items, 1, 1 }, views, detector, matrices, ToInt(first), ToInt(count), volume, m_Size,
               m_FirstSlice, m_SliceStride);
}

void Backprojector::AddByStrips(const Launch & launch, const Buffer & volume)
{
  const auto & [views, detector, matrices, first, count] = launch;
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

} // namespace lamino
