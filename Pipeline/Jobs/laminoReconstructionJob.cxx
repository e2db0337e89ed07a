#include "laminoReconstructionJob.h"

#include "laminoAdoption.h"
#include "laminoArithmetic.h"
#include "laminoExchange.h"
#include "laminoViewBatches.h"
#include "laminoWorkShares.h"

#include <fmt/format.h>
#include <sys/stat.h>

namespace lamino
{

namespace
{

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
  const auto listCounts = [](auto & work) {
    auto & bad = work.badPixels;
    return std::array{ &work.passes, &bad.processedPixels, &bad.replacedPixels, &bad.zingerPixels };
  };
  std::vector<std::size_t> counts;
  for (const WorkReport & work : own)
    for (const std::size_t * count : listCounts(work))
      counts.push_back(*count);
  WorkReport sum = own[0];
  const auto sums = listCounts(sum);
  for (std::size_t * count : sums)
    *count = 0;
  for (const auto & ofRank : Exchange(ranks, counts, waiting))
    for (std::size_t index = 0; index < ofRank.size(); ++index)
      *sums[index % sums.size()] += ofRank[index].get<std::size_t>();
  return sum;
}

} // namespace

ReconstructionJob::ReconstructionJob(Options options)
  : m_Options(std::move(options))
  , m_Views(m_Options.scan, m_Options.corrections)
  , m_Stamps(StampFiles(m_Views.GetScan()))
{
  VerifyOutputs();

  // Also with the axis still open, so that bad options are refused before any work.
  Prepare();
  StartReading();
  m_Timings.Add(Stage::OpeningScan, m_Watch.Restart());
}

void ReconstructionJob::VerifyOutputs() const
{
  for (const std::string & output : { m_Options.output, m_Options.preview })
  {
    m_Views.GetScan().VerifyNotReplacedBy(output);
    for (const auto & [what, path] : m_Algorithm->files)
      if (!path.empty() && Scan(path).UsesFile(output))
        Fail(fmt::format("The output '{}' is the {}, or a part of it.", output, what));
  }
}

void ReconstructionJob::Prepare()
{
  const ReconstructionPlan & plan = m_Plan.emplace(m_Options, m_Views, *m_Algorithm, m_Findings);
  VerifyProjectable(plan.matrices, plan.grid->GetLargestPossibleRegion());
  if (!m_Options.IsAxisOpen() &&
      !IsSeen(plan.GetFiltered().stack, plan.matrices, plan.grid->GetLargestPossibleRegion()))
    Fail("No view sees any of the volume. Check the centre, the centre row and the offset.");

  Reconstructor::Sources sources;
  const auto filter = m_Algorithm->Connect(plan, m_Views, sources);
  const LengthUnit unit = m_Views.GetScan().GetPixelSize() ? LengthUnit::Millimetre : LengthUnit::Pixel;
  m_Writer.emplace(VolumeWriter::Options{ m_Options.output, m_Options.preview, m_Options.overwrite, unit, plan.record,
                                          m_Algorithm->labels, m_Options.ranks->GetOwn() != 0 },
                   *filter->GetOutput());
  m_Memory.emplace(plan);
  for (DeviceWorker & worker : m_Workers)
    worker.FollowPlan();
}

std::unique_ptr<CorrectedScan> ReconstructionJob::OpenSurvey() const
{
  return std::make_unique<CorrectedScan>(m_Views, SampleExtent::ChooseViewStep(m_Plan->trajectory));
}

void ReconstructionJob::StartReading()
{
  if (m_Views.GetScan().GetResidentBytes() > m_Memory->GetHostBudget() / 2 ||
      m_Views.GetScan().GetChunkFrames() > MaxViewsPerBatch)
    return;
  // The batches are not known yet. Smaller ones come out of this one.
  const auto start = [&](CorrectedScan & views, itk::ImageRegion<3> first) {
    const std::size_t room = std::min(m_Memory->GetHostBudget() / 32, DeviceInfo().batchMemory) /
                             views.EstimateNeeds({}, first.GetSize(1), 1).readPerView;
    if (room == 0)
      return;
    first.SetSize(2, EvenPartSize(first.GetSize(2), std::min(room, MaxViewsPerBatch)));
    views.StartReading(first);
  };
  if (m_Plan->needsSurvey && !m_Options.IsAxisOpen() && m_Options.ranks->GetOwn() == 0)
  {
    m_SurveyedViews = OpenSurvey();
    start(*m_SurveyedViews, m_SurveyedViews->GetOutput()->GetLargestPossibleRegion());
  }
  if (m_Algorithm->parts == Reconstructor::Parts::Passes)
    return;
  auto first = m_Views.GetOutput()->GetLargestPossibleRegion();
  if (IsShared() && !m_Options.IsAxisOpen() && !m_Views.HasOwnPass() && m_Plan->geometry->GetRoll() == 0 &&
      !m_Plan->Resamples())
    first = m_Plan->FindRows(m_Plan->grid->GetLargestPossibleRegion());
  m_FirstViews = std::make_unique<CorrectedScan>(m_Views);
  start(*m_FirstViews, first);
}

void ReconstructionJob::Employ(const Devices & devices)
{
  if (devices.empty() || std::ranges::count(devices, nullptr) > 0)
    Fail("A reconstruction needs at least one device.");
  const std::size_t count = IsShared() ? devices.size() : 1;
  if (std::equal(m_Workers.begin(), m_Workers.end(), devices.begin(), devices.begin() + static_cast<long>(count),
                 [](const DeviceWorker & worker, const auto & device) { return worker.GetWholeDevice() == device; }))
    return;
  m_Workers.clear();
  for (std::size_t index = 0; index < count; ++index)
    m_Workers.emplace_back(DeviceWorker::Job{ m_Plan, m_Memory, m_Timings, count }, devices[index],
                           std::move(m_FirstViews));
  m_Timings.Add(Stage::StartingDevices, m_Watch.Restart());
}

std::optional<Alignment> ReconstructionJob::FindAxis(const Devices & devices, const ProgressCallback & progress)
{
  Employ(devices);
  auto found = m_Options.IsAxisOpen() ? std::optional(SearchForAxis(progress)) : std::nullopt;
  if (m_Plan->needsSurvey && !m_Findings.sample)
  {
    SampleExtent sample;
    if (m_Options.ranks->GetOwn() == 0)
      sample = m_Workers[0].Survey(m_SurveyedViews ? std::move(m_SurveyedViews) : OpenSurvey());
    m_Findings.sample = Broadcast(*m_Options.ranks, sample, progress);
    Prepare();
    m_Timings.Add(Stage::FindingSample, m_Watch.Restart());
  }
  return found;
}

Alignment ReconstructionJob::SearchForAxis(const ProgressCallback & progress)
{
  Alignment found{};
  try
  {
    if (m_Options.ranks->GetOwn() == 0)
      found = m_Workers[0].FindAxis(progress);
  }
  catch (const Undecided & error)
  {
    throw Undecided(fmt::format("{} {}", error.GetDescription(), Advise(m_Options.axis)));
  }
  const Alignment shared = Broadcast(*m_Options.ranks, found, progress);
  m_Findings.warnings = Broadcast(*m_Options.ranks, ListDoubts(found, m_Options.axis), progress);
  Adopt(shared, m_Options);
  if (!shared.shifts.empty())
    m_Views.SetShifts(shared.shifts);
  Prepare();
  m_Timings.Add(Stage::FindingAxis, m_Watch.Restart());
  return found;
}

std::vector<std::size_t> ReconstructionJob::BeginOutput(const std::function<void()> & waiting)
{
  std::string origin = m_Plan->settings;
  for (const auto & [file, stamp] : m_Stamps)
    origin += fmt::format("{}: {}\n", file, stamp);
  const bool isFirst = m_Options.ranks->GetOwn() == 0;
  std::vector<std::size_t> missing;
  if (isFirst)
  {
    m_Writer->Begin(IsShared() ? origin : "", m_Options.resume && IsShared());
    for (std::size_t z = 0; z < m_Plan->CountSlices(); ++z)
      if (!m_Writer->HasSlice(z))
        missing.push_back(z);
  }
  Exchange(*m_Options.ranks, missing, waiting)[0].get_to(missing);
  if (!isFirst)
    m_Writer->Begin(origin, true);
  return missing;
}

std::vector<std::vector<std::size_t>> ReconstructionJob::Share(const std::vector<std::size_t> & slices,
                                                               Report & report,
                                                               const std::function<void()> & waiting)
{
  std::size_t firstOwn = 0;
  const auto gather = [&](const auto & ask) {
    std::vector<decltype(ask(m_Workers[0]))> own;
    std::ranges::transform(m_Workers, std::back_inserter(own), ask);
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

std::set<std::size_t> ReconstructionJob::MakeSlices(Report & report, const ProgressCallback & progress)
{
  double reached = 0;
  const ProgressCallback tell = [&](double fraction) { progress(reached = fraction); };
  const auto waiting = [&] { tell(reached); };
  const auto missing = BeginOutput(waiting);
  report.resumedSlices = m_Plan->CountSlices() - missing.size();
  const auto shares = Share(missing, report, waiting);
  m_Timings.Add(Stage::Preparing, m_Watch.Restart());

  std::vector<WorkReport> own(shares.size());
  std::set<std::size_t> blank;
  try
  {
    RunShares(
      shares,
      [&](std::size_t index, const ProgressCallback & ownProgress) {
        own[index] = m_Workers[index].Make(shares[index], *m_Writer, ownProgress);
      },
      tell);
  }
  catch (const BlankViewsFound & found)
  {
    blank = found.views;
  }
  m_Timings.Add(Stage::Reconstructing, m_Watch.Restart());

  for (const auto & [file, stamp] : StampFiles(m_Views.GetScan()))
    if (m_Stamps[file] != stamp)
      Fail(fmt::format("'{}' changed while it was read.", file));
  for (const auto & ofRank : Exchange(*m_Options.ranks, blank, waiting))
    blank.merge(ofRank.get<std::set<std::size_t>>());
  static_cast<WorkReport &>(report) = SumReports(*m_Options.ranks, own, waiting);
  return blank;
}

Reconstruction::Report ReconstructionJob::Run(const Devices & devices, const ProgressCallback & progress)
{
  double reached = 0;
  const ProgressCallback tell = [&](double fraction) {
    reached = std::max(reached, fraction);
    if (progress)
      progress(reached);
  };
  FindAxis(devices, [&](double /*fraction*/) { tell(0); });

  Report report;
  for (bool hasWarned = false;; report = {})
  {
    auto blank = MakeSlices(report, tell);
    report.badPixels.blankViews.assign(m_Findings.blankViews.begin(), m_Findings.blankViews.end());
    if (!blank.empty())
      m_Findings.blankViews.merge(blank);
    else if (const std::string warning = m_Views.WarnOfBadPixels(report.badPixels);
             !warning.empty() && !std::exchange(hasWarned, true))
      m_Findings.warnings.push_back(warning);
    else
      break;
    // Without finished slices, the output is laid out anew, with a record that has the news.
    m_Options.resume = report.resumedSlices > 0;
    Prepare();
  }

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
  report.warnings = m_Plan->warnings;
  return report;
}

Reconstruction::Reconstruction(Options options)
  : m_Job(std::make_shared<ReconstructionJob>(std::move(options)))
{}

std::optional<Alignment> Reconstruction::FindAxis(const Devices & devices, const ProgressCallback & progress)
{
  return m_Job->FindAxis(devices, progress);
}

Reconstruction::Report Reconstruction::Run(const Devices & devices, const ProgressCallback & progress)
{
  return m_Job->Run(devices, progress);
}

std::size_t Reconstruction::CountKeptSlices() const
{
  return m_Job->CountKeptSlices();
}

} // namespace lamino
