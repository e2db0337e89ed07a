#include "laminoMemoryModel.h"

#include "laminoBackprojector.h"
#include "laminoFourierPlanes.h"
#include "laminoHost.h"
#include "laminoStagingPool.h"
#include "laminoSupersampling.h"
#include "laminoViewBatches.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

constexpr std::size_t Mebibyte = 1U << 20U;

/** The depth of a work-group's voxels. Slabs of a multiple of it waste none. */
constexpr std::size_t BlockDepth = 64;

/** The largest number from 0 to `most` that `fits`, where all smaller ones do too. */
template <typename TFits>
std::size_t FindMost(std::size_t most, const TFits & fits)
{
  std::size_t least = 0;
  while (least < most)
    if (const std::size_t middle = most - (most - least) / 2; fits(middle))
      least = middle;
    else
      most = middle - 1;
  return least;
}

/** The least memory, in whole mebibytes, with which a device `fits`. Some steps take a share of what there is, so each
 * size has to be tried. */
template <typename TFits>
std::optional<std::size_t> FindLeastMemory(DeviceInfo device, const TFits & fits)
{
  const std::size_t maxAllocation = device.maxAllocation;
  for (std::size_t bytes = Mebibyte; bytes < std::size_t{ 1 } << 50U; bytes = RoundUp(bytes + bytes / 64 + 1, Mebibyte))
  {
    device.globalMemory = bytes;
    device.maxAllocation = std::min(maxAllocation, bytes);
    if (fits(device))
      return bytes;
  }
  return std::nullopt;
}

} // namespace

MemoryModel::MemoryModel(const ReconstructionPlan & plan)
  : m_Views(plan.views)
  , m_Budget(plan.options.memory)
  , m_HostBudget(m_Budget.host.value_or(GetAvailableHostMemory() / 2 / plan.options.ranks->GetCountOnHost()))
  , m_Stack(plan.trajectory.stack.GetSize())
  , m_IsCone(plan.trajectory.IsCone())
  , m_Supersamples(plan.options.raysPerVoxel > 1)
  , m_Resamples(plan.Resamples())
  , m_IsWhole(plan.algorithm.parts == Reconstructor::Parts::Whole)
  , m_TakesPasses(plan.algorithm.parts == Reconstructor::Parts::Passes)
  , m_Searches(plan.options.IsAxisOpen() && plan.options.ranks->GetOwn() == 0)
  , m_SearchesMore(plan.options.axis.motion || plan.options.axis.level || !plan.geometry->GetShifts().empty())
  , m_Surveys(plan.needsSurvey && !plan.findings.sample)
{
  const auto size = plan.grid->GetLargestPossibleRegion().GetSize();
  m_SliceBytes = size[0] * size[1] * sizeof(float);
  // The picture, and a sorted copy for its grey scale.
  m_PreviewBytes =
    plan.options.preview.empty() ? 0 : (size[0] + size[2]) * (size[1] + size[2]) * (2 * sizeof(float) + 1);
  MeasureRows(plan);

  // A roll that is yet to be found or swept may turn out larger.
  const bool mayRoll = plan.options.axis.align || plan.algorithm.variesRoll;
  const double roll = std::abs(plan.geometry->GetRoll()) + (mayRoll ? Radians(5) : 0);
  RampPlane plane;
  std::size_t allRows = m_Stack[1];
  m_FilteredWidth = m_Stack[0];
  const auto allowFor = [&](const ViewWeights & weights) {
    const auto & filtered = weights.overlap ? weights.overlap->widened : weights.GetFiltered(plan.trajectory).stack;
    m_FilteredWidth = std::max(m_FilteredWidth, filtered.GetSize(0));
    allRows = std::max(allRows, filtered.GetSize(1));
    plane = { plane.isWidened || weights.overlap, plane.spansRows || weights.partners };
  };
  allowFor(plan.weights);
  for (const Trajectory & end : plan.algorithm.ListVariants(plan))
    allowFor({ end, plan.findings.blankViews, plan.findings.sample.value_or(SampleExtent()) });
  const bool spansRows = roll != 0 || plane.spansRows;
  const auto padded =
    RampResponse::Pad({ m_FilteredWidth, spansRows ? allRows : 1 }, plan.trajectory.pixelSize, roll, plane);
  m_PairBytes = padded[0] * padded[1] * sizeof(cl_float2);
  if (spansRows || m_Resamples || m_IsWhole || m_TakesPasses)
    m_RowsOfSlice = static_cast<double>(m_AllRows = allRows);
}

void MemoryModel::MeasureRows(const ReconstructionPlan & plan)
{
  const auto & volume = plan.grid->GetLargestPossibleRegion();
  m_AllRows = plan.FindRows(volume).GetSize(1);
  const auto corners = GetCorners(EncloseSamples(volume, plan.options.raysPerVoxel));
  for (const std::size_t first : { 0, 4 })
  {
    std::pair range(HUGE_VAL, -HUGE_VAL);
    for (const ViewMatrix & matrix : plan.matrices)
      for (std::size_t corner = first; corner < first + 4; ++corner)
      {
        const auto at = ProjectVoxel(matrix, corners[corner]);
        range = { std::min(range.first, at[1]), std::max(range.second, at[1]) };
        m_RowsPerSlice = std::max(m_RowsPerSlice, std::abs(matrix[1][2] - at[1] * matrix[2][2]) / at[2]);
      }
    m_RowsOfSlice = std::max(m_RowsOfSlice, range.second - range.first);
  }
}

std::size_t MemoryModel::CountRows(std::size_t slices) const
{
  const double rows = m_RowsOfSlice + m_RowsPerSlice * static_cast<double>(slices + (m_Supersamples ? 1 : -1)) + 3;
  return static_cast<std::size_t>(std::min(rows, static_cast<double>(m_AllRows)));
}

std::optional<std::size_t> MemoryModel::FindRoom(const DeviceInfo & device, std::size_t rows, std::size_t views) const
{
  const CorrectionNeeds needs = m_Views.EstimateNeeds(device, rows, views);
  const std::size_t batch = views * GetFilteredBytes(rows);
  // VkFFT may take as much again.
  const std::size_t transforms = 2 * std::max(m_PairBytes, FourierPlanes::GetScratchLimit(device));
  // Views are rearranged with margins, unless tiles take them. Those may turn out not to.
  const bool isFlat = rows == 1;
  const std::size_t rearranged = (m_IsCone ? 2 * (rows + 4) : rows + 128) * (m_FilteredWidth + 4) * sizeof(float);
  const bool usesTiles = device.hasFastLocalMemory && !m_IsCone && !isFlat;
  const std::size_t scratch =
    std::max(rearranged, usesTiles ? 0 : std::min(views * rearranged, Backprojector::GetScratchLimit(device)));
  const std::size_t tables = Mebibyte / 2 + device.globalMemory / 64 + 16 * sizeof(float) * 4 * m_FilteredWidth;
  const std::size_t taken = needs.device +
                            batch * (1 + (m_IsCone || m_FilteredWidth > m_Stack[0] ? 1 : 0) + (m_Supersamples ? 1 : 0) +
                                     (m_Resamples ? 2 : 0)) +
                            transforms + scratch + tables;
  if (std::max(taken, needs.deviceAtFirst + tables) > device.globalMemory ||
      std::max({ needs.largestBuffer, m_PairBytes, rearranged }) > device.maxAllocation ||
      (views > 1 && views * needs.readPerView > device.batchMemory))
    return std::nullopt;
  return device.globalMemory - taken;
}

std::optional<PartSizes> MemoryModel::FitParts(const DeviceInfo & device, std::size_t slices, std::size_t views) const
{
  // A sweep gathers its slices in a second buffer.
  const std::size_t sliceBytes = m_SliceBytes * (m_TakesPasses ? 2 : 1);
  std::size_t perPass = FindMost(slices, [&](std::size_t count) {
    return FindRoom(device, CountRows(count), views).value_or(0) >= count * sliceBytes;
  });
  if (perPass == 0 || m_SliceBytes > device.maxAllocation)
    return std::nullopt;

  // Small slabs finish early, and are written while the others are made. Each must still fill the device.
  constexpr std::size_t enoughBytes = 128 * Mebibyte;
  const std::size_t maxSlab =
    std::min(m_TakesPasses ? slices : RoundUp(DivideRoundingUp(enoughBytes, m_SliceBytes), BlockDepth),
             device.maxAllocation / m_SliceBytes);
  const std::size_t batches = DivideRoundingUp(m_Stack[2], views);
  const std::size_t evenSlab = EvenPartSize(slices, maxSlab);
  const std::size_t allViews = (batches - 1) * views * GetFilteredBytes(CountRows(slices));
  if (const std::size_t room = FindRoom(device, CountRows(slices), views).value_or(0);
      !m_TakesPasses && room >= allViews + 2 * evenSlab * m_SliceBytes)
    return PartSizes{ views, batches, evenSlab, slices, (room - allViews) / (evenSlab * m_SliceBytes) };

  const std::size_t passes = DivideRoundingUp(slices, perPass);
  if (perPass > BlockDepth && DivideRoundingUp(slices, perPass / BlockDepth * BlockDepth) <= passes + passes / 4)
    perPass = perPass / BlockDepth * BlockDepth;
  perPass = EvenPartSize(slices, m_TakesPasses ? std::min(perPass, maxSlab) : perPass);
  const std::size_t perSlab = EvenPartSize(perPass, maxSlab);
  const std::size_t spare = *FindRoom(device, CountRows(perPass), views) - perPass * sliceBytes;
  const std::size_t slabs = DivideRoundingUp(perPass, perSlab);
  // A lone slab has no use for old batches. Two more keep the device busy.
  const std::size_t held =
    std::min(1 + spare / (views * GetFilteredBytes(CountRows(perPass))), slabs > 1 ? batches : 3);
  return PartSizes{ views, held, perSlab, perPass, slabs };
}

std::optional<PartSizes> MemoryModel::ChooseParts(const DeviceInfo & device, std::size_t slices) const
{
  // In updates of one voxel from one view, as measured on an H100.
  const auto estimateCost = [&](const PartSizes & parts) {
    constexpr double perPixel = 150;
    constexpr double perBatch = 1e8;
    const auto views = static_cast<double>(parts.viewsPerBatch);
    const auto depth = static_cast<double>(EvenPartSize(parts.slicesPerSlab, BlockDepth));
    const auto pixels = static_cast<double>(m_FilteredWidth * CountRows(parts.slicesPerPass));
    return static_cast<double>(DivideRoundingUp(slices, parts.slicesPerPass)) * (perPixel * pixels + perBatch / views) +
           static_cast<double>(slices * m_SliceBytes) / sizeof(float) * (1 + 8 / views) * (1 + 12 / depth);
  };
  if (m_IsWhole)
    return PartSizes{ 0, 0, slices, slices, 1 };
  if (m_TakesPasses)
    return FitParts(device, slices, ChooseViewsPerBatch(device, m_Stack));
  std::optional<PartSizes> best;
  for (std::size_t views = MaxViewsPerBatch; views > 0; views = views * 7 / 8)
    if (const auto parts = FitParts(device, slices, EvenPartSize(m_Stack[2], views));
        parts && (!best || estimateCost(*parts) < estimateCost(*best)))
      best = parts;
  return best;
}

std::size_t MemoryModel::ChooseViewsToSurvey(const DeviceInfo & device) const
{
  return FindMost(ChooseViewsPerBatch(device, m_Stack), [&](std::size_t views) {
    const CorrectionNeeds needs = m_Views.EstimateNeeds(device, m_Stack[1], views);
    const std::size_t batch = views * m_Stack[0] * m_Stack[1] * sizeof(float);
    return std::max(needs.device + 2 * batch, needs.deviceAtFirst) <= device.globalMemory &&
           (views == 1 || views * needs.readPerView <= device.batchMemory);
  });
}

std::size_t MemoryModel::FindLeastForParts(const DeviceInfo & device) const
{
  // A solver says itself what it needs.
  const auto least = FindLeastMemory(device, [&](const DeviceInfo & smaller) {
    return (m_IsWhole || FitParts(smaller, 1, m_TakesPasses ? ChooseViewsPerBatch(smaller, m_Stack) : 1)) &&
           (!m_Surveys || ChooseViewsToSurvey(smaller) > 0);
  });
  if (!least)
    throw OutOfMemory(
      fmt::format("A slice of {}, or a view with its working memory, is past the largest allocation of '{}', {}.",
                  FormatBytes(static_cast<double>(m_SliceBytes)), device.name,
                  FormatBytes(static_cast<double>(device.maxAllocation))));
  return *least;
}

std::size_t MemoryModel::FindLeastForSearch(const DeviceInfo & device) const
{
  if (!m_Searches)
    return 0;
  // Where the chosen rows, columns and views cannot decide, all are tried.
  auto stack = m_Views.GetScan().GetStoredSize();
  for (const unsigned int axis : { 0, 1 })
    stack[axis] = DivideRoundingUp(stack[axis], m_Views.GetCorrectionOptions().bin);
  const std::size_t levels = std::max(GeometryEstimator::EstimateMemory(device, stack, m_SearchesMore),
                                      GeometryEstimator::EstimateMemory(device, m_Stack, m_SearchesMore));
  const auto fits = [&](const DeviceInfo & smaller) {
    const CorrectionNeeds needs = m_Views.EstimateNeeds(smaller, m_Stack[1], ChooseViewsPerBatch(smaller, m_Stack));
    const std::size_t batch = std::max(GetBatchBytes(smaller), stack[0] * stack[1] * sizeof(float));
    return levels + std::max(needs.device + 2 * batch, needs.deviceAtFirst) <= smaller.globalMemory;
  };
  return std::min(FindLeastMemory(device, fits).value_or(device.globalMemory), device.globalMemory);
}

void MemoryModel::Refuse(const char * side, std::size_t given, std::size_t least) const
{
  const std::string opening =
    fmt::format("The {} memory of {} is too small for this job.", side, FormatBytes(static_cast<double>(given)));
  if (m_IsWhole)
    throw OutOfMemory(fmt::format("{} It needs more than {}.", opening, FormatBytes(static_cast<double>(least))));
  throw OutOfMemory(fmt::format("{} The least that would do is `{}-memory` {}M{}.", opening, side,
                                DivideRoundingUp(least, Mebibyte),
                                m_Searches ? ", and may be less once the axis is given" : ""));
}

MemoryShare MemoryModel::Share(const DeviceInfo & device,
                               std::size_t deviceCount,
                               std::optional<std::size_t> room) const
{
  const std::size_t forSearch = FindLeastForSearch(device);
  const std::size_t leastOnDevice =
    std::max(FindLeastForParts(device), device.sharesHostMemory && !room ? 0 : forSearch);
  // A solver has its own margin, and cannot work in parts.
  const std::size_t usual = m_IsWhole ? device.globalMemory : std::max(device.globalMemory / 4 * 3, leastOnDevice);
  std::size_t memory = std::min(room.value_or(m_Budget.device.value_or(usual)), device.globalMemory);
  if (memory < leastOnDevice && !room && leastOnDevice <= device.globalMemory)
    Refuse("device", memory, leastOnDevice);
  if (memory < leastOnDevice)
    throw OutOfMemory(fmt::format("This job needs at least {} on '{}', which has room for less.{}",
                                  FormatBytes(static_cast<double>(leastOnDevice)), device.name,
                                  room ? " Does another program hold its memory?" : ""));

  const CorrectionNeeds needs = m_Views.EstimateNeeds(device, m_Searches || m_Surveys ? m_Stack[1] : CountRows(1), 1);
  const bool countsDevice = device.sharesHostMemory && (m_Budget.host || !m_IsWhole);
  const std::size_t deviceOnHost = countsDevice ? std::max(leastOnDevice, forSearch) : 0;
  // Two batches of views and one of flats, a slice, the staging buffers, the views' matrices, and the search's
  // coarsest level.
  const std::size_t leastOnHost = needs.host + 3 * needs.readPerView + m_SliceBytes + Mebibyte +
                                  4 * sizeof(ViewMatrix) * m_Stack[2] + forSearch / 8 + deviceOnHost;
  const std::size_t least = m_Views.GetScan().GetResidentBytes() + m_PreviewBytes + deviceCount * leastOnHost;
  if (m_HostBudget < least)
    Refuse("host", m_HostBudget, least);
  std::size_t spare = (m_HostBudget - least) / deviceCount;
  if (countsDevice)
  {
    memory = std::min(memory, deviceOnHost + spare / 4 * 3);
    spare -= memory - std::min(memory, deviceOnHost);
  }
  DeviceInfo limited = device;
  limited.globalMemory = memory;
  const Device::Allowance allowance{
    memory, std::max(m_PairBytes, FourierPlanes::GetScratchLimit(limited)) + memory / 64 + Mebibyte / 8,
    needs.readPerView + spare / 6, std::min(StagingPool::MaxBytes, (1 + spare / 16 / Mebibyte) * Mebibyte)
  };
  return { allowance, std::max(memory, forSearch), 1 + spare / 5 * 2 / m_SliceBytes };
}

} // namespace lamino
