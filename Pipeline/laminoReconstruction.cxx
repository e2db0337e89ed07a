#include "laminoReconstruction.h"

#include "laminoArithmetic.h"
#include "laminoSupersampling.h"
#include "laminoViewBatches.h"
#include "laminoWorkShares.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

namespace lamino
{
namespace
{

/** Each rank's value. */
std::vector<nlohmann::json> Exchange(const Ranks & ranks,
                                     const nlohmann::json & own,
                                     const std::function<void()> & waiting)
{
  // A driver's names need not be valid UTF-8.
  const auto texts = ranks.Exchange(own.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), waiting);
  std::vector<nlohmann::json> values(texts.size());
  std::transform(texts.begin(), texts.end(), values.begin(),
                 [](const auto & text) { return nlohmann::json::parse(text); });
  return values;
}

/** The size and time of each of a scan's files that exists. */
std::map<std::string, std::string> StampFiles(const Scan & scan)
{
  std::map<std::string, std::string> stamps;
  for (const auto & file : scan.ListFiles())
    if (struct stat status{}; stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      stamps[std::filesystem::absolute(file).lexically_normal()] =
        fmt::format("{} bytes, changed at {}.{:09}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  return stamps;
}

/** The first of `own`, with the counts of all ranks. */
WorkReport SumReports(const Ranks & ranks, const std::vector<WorkReport> & own, const std::function<void()> & waiting)
{
  nlohmann::json counts = nlohmann::json::array();
  for (const WorkReport & work : own)
    counts.push_back(
      { work.passes, work.badPixels.processedPixels, work.badPixels.replacedPixels, work.badPixels.blankViews });
  WorkReport sum = own[0];
  sum.passes = 0;
  sum.badPixels = {};
  for (const auto & rank : Exchange(ranks, counts, waiting))
    for (const auto & work : rank)
    {
      sum.passes += work[0].get<std::size_t>();
      sum.badPixels.processedPixels += work[1].get<std::size_t>();
      sum.badPixels.replacedPixels += work[2].get<std::size_t>();
      if (!work[3].empty())
        work[3].get_to(sum.badPixels.blankViews);
    }
  return sum;
}

} // namespace

Reconstruction::Reconstruction(Options options)
  : m_Options(std::move(options))
  , m_Views(m_Options.scan, m_Options.corrections)
  , m_Stamps(StampFiles(m_Views.GetScan()))
{
  VerifyRaysPerAxis(m_Options.raysPerVoxel);
  if (m_Options.iteration && (m_Options.sweep || m_Options.window != RampWindow::Ramp || m_Options.raysPerVoxel != 1))
    Fail("Sweeps, --filter and --rays-per-voxel are for filtered backprojection only.");
  if (!IsShared() && m_Options.ranks->GetCount() > 1)
    Fail("Sweeps and iterative reconstructions run on one device, and cannot be shared among ranks.");
  for (const std::string & output : { m_Options.output, m_Options.preview })
    if (m_Views.GetScan().UsesFile(output))
      Fail(fmt::format("The output '{}' is the scan itself, or a part of it.", output));
  // Also with the axis still open, so that bad options are refused before any work.
  Prepare();
  StartReading();
  m_Timings.Add(Stage::OpeningScan, m_Watch.Restart());
}

void Reconstruction::Prepare()
{
  const ReconstructionPlan & plan = m_Plan.emplace(m_Options, m_Views);
  const ProjectionImage & views = *m_Views.GetOutput();
  auto matrices = plan.matrices;
  if (m_Options.sweep && plan.sweep.parameter == SweepParameter::Center)
    matrices = m_Views
                 .MakeGeometry(plan.geometry->GetTilt(), plan.geometry->GetRoll(),
                               plan.sweep.GetValue(plan.sweep.count / 2), plan.centerRow)
                 ->ComputeViewMatrices(views, *plan.grid);
  VerifyProjectable(matrices, plan.grid->GetLargestPossibleRegion());
  if (!m_Options.IsAxisOpen() &&
      !IsSeen(views.GetLargestPossibleRegion(), matrices, plan.grid->GetLargestPossibleRegion()))
    Fail("No view sees any of the volume. Check the centre, the centre row and the offset.");

  std::vector<itk::ProcessObject::Pointer> sources;
  const auto filter = plan.MakeFilter(m_Options, m_Views, sources);
  const LengthUnit unit = m_Views.GetScan().GetPixelSize() ? LengthUnit::Millimetre : LengthUnit::Pixel;
  m_Writer.emplace(VolumeWriter::Options{ m_Options.output, m_Options.preview, m_Options.overwrite, unit, plan.record,
                                          LabelValues(plan.sweep), m_Options.ranks->GetOwn() != 0 },
                   *filter->GetOutput());
  m_Memory.emplace(m_Options, m_Views, plan);
}

void Reconstruction::StartReading()
{
  auto first = m_Views.GetOutput()->GetLargestPossibleRegion();
  if (IsShared() && !m_Options.IsAxisOpen() && !m_Options.corrections.rings && m_Plan->geometry->GetRoll() == 0)
    first = m_Plan->FindRows(m_Options, m_Views, m_Plan->grid->GetLargestPossibleRegion());
  // The batches are not known yet. Smaller ones come out of this one.
  const std::size_t room = std::min(m_Memory->GetHostBudget() / 32, DeviceInfo().batchMemory) /
                           m_Views.EstimateNeeds({}, first.GetSize(1), 1).readPerView;
  if (room == 0 || m_Options.sweep || m_Views.GetScan().GetResidentBytes() > m_Memory->GetHostBudget() / 2 ||
      m_Views.GetScan().GetChunkFrames() > MaxViewsPerBatch)
    return;
  first.SetSize(2, EvenPartSize(first.GetSize(2), std::min(room, MaxViewsPerBatch)));
  m_FirstViews = std::make_unique<CorrectedScan>(m_Views);
  m_FirstViews->StartReading(first);
}

void Reconstruction::Employ(const Devices & devices)
{
  if (devices.empty() || std::count(devices.begin(), devices.end(), nullptr) > 0)
    Fail("A reconstruction needs at least one device.");
  const std::size_t count = IsShared() ? devices.size() : 1;
  if (std::equal(m_Workers.begin(), m_Workers.end(), devices.begin(), devices.begin() + static_cast<long>(count),
                 [](const DeviceWorker & worker, const auto & device) { return worker.GetWholeDevice() == device; }))
    return;
  m_Workers.clear();
  for (std::size_t index = 0; index < count; ++index)
    m_Workers.emplace_back(DeviceWorker::Job{ m_Options, m_Views, m_Plan, m_Memory, m_Timings, count }, devices[index],
                           std::move(m_FirstViews));
  m_Timings.Add(Stage::StartingDevices, m_Watch.Restart());
}

std::optional<Alignment> Reconstruction::FindAxis(const Devices & devices, const ProgressCallback & progress)
{
  Employ(devices);
  if (!m_Options.IsAxisOpen())
    return std::nullopt;
  Alignment found{};
  try
  {
    if (m_Options.ranks->GetOwn() == 0)
      found = m_Workers[0].FindAxis(progress);
  }
  catch (const Undecided & error)
  {
    throw Undecided(fmt::format("{} {}", error.GetDescription(),
                                m_Options.axis.align ? "To keep the given geometry instead, leave out --align."
                                                     : "To go on, give --center, or try some with 'lamino sweep'."));
  }
  const auto values = Exchange(*m_Options.ranks, { found.tilt.value, found.roll.value, found.center.value }, [&] {
    if (progress)
      progress(0);
  })[0];
  std::tie(found.tilt.value, found.roll.value, found.center.value) = values.get<std::tuple<double, double, double>>();
  m_Options.axis = { found.tilt.value, found.roll.value, found.center.value, m_Options.axis.centerRow, false };
  Prepare();
  m_Timings.Add(Stage::FindingAxis, m_Watch.Restart());
  return found;
}

std::vector<std::size_t> Reconstruction::BeginOutput(const std::function<void()> & waiting)
{
  std::string origin = m_Plan->record;
  for (const auto & [file, stamp] : m_Stamps)
    origin += fmt::format("{}: {}\n", file, stamp);
  const bool isFirst = m_Options.ranks->GetOwn() == 0;
  std::vector<std::size_t> missing;
  if (isFirst)
  {
    m_Writer->Begin(IsShared() ? origin : "", m_Options.resume && IsShared());
    for (std::size_t z = 0; z < std::max(m_Plan->grid->GetLargestPossibleRegion().GetSize(2), m_Plan->sweep.count); ++z)
      if (!m_Writer->HasSlice(z))
        missing.push_back(z);
  }
  Exchange(*m_Options.ranks, missing, waiting)[0].get_to(missing);
  if (!isFirst)
    m_Writer->Begin(origin, true);
  return missing;
}

std::vector<std::vector<std::size_t>> Reconstruction::Share(const std::vector<std::size_t> & slices,
                                                            Report & report,
                                                            const std::function<void()> & waiting)
{
  std::size_t firstOwn = 0;
  const auto gather = [&](const auto & ask) {
    std::vector<decltype(ask(m_Workers[0]))> own;
    std::transform(m_Workers.begin(), m_Workers.end(), std::back_inserter(own), ask);
    decltype(own) all;
    const auto lists = Exchange(*m_Options.ranks, own, waiting);
    for (std::size_t rank = 0; rank < lists.size(); ++rank)
    {
      firstOwn = rank == m_Options.ranks->GetOwn() ? all.size() : firstOwn;
      all.insert(all.end(), lists[rank].begin(), lists[rank].end());
    }
    return all;
  };
  const auto names = gather([](DeviceWorker & worker) { return worker.GetWholeDevice()->GetInfo().name; });
  const bool areAlike = std::equal(names.begin() + 1, names.end(), names.begin());
  const auto counts =
    ShareSlices(slices.size(), areAlike ? std::vector<double>(names.size(), 1)
                                        : gather([](DeviceWorker & worker) { return worker.MeasureSpeed(); }));
  std::vector<std::vector<std::size_t>> shares;
  auto next = slices.begin();
  for (std::size_t index = 0; index < names.size(); next += static_cast<long>(counts[index++]))
  {
    report.shares.emplace_back(names[index], counts[index]);
    if (index >= firstOwn && index < firstOwn + m_Workers.size())
      shares.emplace_back(next, next + static_cast<long>(counts[index]));
  }
  return shares;
}

Reconstruction::Report Reconstruction::Run(const Devices & devices, const ProgressCallback & progress)
{
  double reached = 0;
  const ProgressCallback tell = [&](double fraction) {
    reached = fraction;
    if (progress)
      progress(fraction);
  };
  const auto waiting = [&] { tell(reached); };
  FindAxis(devices, [&](double /*fraction*/) { waiting(); });

  Report report;
  const auto missing = BeginOutput(waiting);
  report.resumedSlices = IsShared() ? m_Plan->grid->GetLargestPossibleRegion().GetSize(2) - missing.size() : 0;
  const auto shares = Share(missing, report, waiting);
  m_Timings.Add(Stage::Preparing, m_Watch.Restart());

  std::vector<WorkReport> own(shares.size());
  RunShares(
    shares,
    [&](std::size_t index, const ProgressCallback & ownProgress) {
      own[index] = m_Workers[index].Make(shares[index], *m_Writer, ownProgress);
    },
    tell);
  m_Timings.Add(Stage::Reconstructing, m_Watch.Restart());
  for (const auto & [file, stamp] : StampFiles(m_Views.GetScan()))
    if (m_Stamps[file] != stamp)
      Fail(fmt::format("'{}' changed while it was read.", file));
  static_cast<WorkReport &>(report) = SumReports(*m_Options.ranks, own, waiting);

  // The last chance to stop.
  tell(1);
  if (m_Options.ranks->GetOwn() == 0)
  {
    m_Writer->AdoptSlices();
    m_Writer->Commit();
  }
  m_Writer.reset();
  m_Options.ranks->Exchange({}, [] {});
  m_Timings.Add(Stage::Finishing, m_Watch.Restart());
  report.seconds = m_Timings.GetSeconds();
  return report;
}

std::vector<std::string> LabelValues(const SweepRange & range)
{
  std::vector<std::string> labels;
  for (std::size_t index = 0; index < range.count; ++index)
  {
    const double value = range.GetValue(index);
    labels.push_back(
      fmt::format("{:.9g}", ToRoundDegrees(range.parameter == SweepParameter::Center ? Radians(value) : value)));
  }
  return labels;
}

} // namespace lamino
