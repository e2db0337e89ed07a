#include "laminoTimings.h"

namespace lamino
{

const char * GetStageName(Stage stage)
{
  static constexpr std::array names{
    "opening the scan", "starting devices", "finding the axis", "finding the sample",       "preparing",
    "reconstructing",   "finishing",        "reading",          "uploading and correcting", "filtering",
    "backprojecting",   "downloading",      "writing"
  };
  return names.at(static_cast<std::size_t>(stage));
}

void Timings::Add(Stage stage, double seconds)
{
  const std::scoped_lock lock(m_Mutex);
  m_Seconds[stage] += seconds;
}

void Timings::Measure(Stage stage, const std::function<void()> & work)
{
  const auto count = [&](int change) {
    const std::scoped_lock lock(m_Mutex);
    auto & [threads, watch] = m_Active[stage];
    const double seconds = watch.Restart();
    m_Seconds[stage] += threads > 0 ? seconds : 0;
    threads += change;
  };
  count(1);
  try
  {
    work();
  }
  catch (...)
  {
    count(-1);
    throw;
  }
  count(-1);
}

std::map<Stage, double> Timings::GetSeconds() const
{
  const std::scoped_lock lock(m_Mutex);
  return m_Seconds;
}

cl::Event DeviceClock::Enter(std::optional<Stage> stage)
{
  const auto turn = m_Device->TakeTurn();
  cl::Event mark;
  const cl::CommandQueue & queue = m_Device->GetComputeQueue();
  CheckOpenCL(queue.enqueueMarkerWithWaitList(nullptr, &mark), "queue a marker");
  CheckOpenCL(queue.flush(), "queue a marker");
  m_Marks.emplace_back(stage, mark);
  Collect();
  return mark;
}

void DeviceClock::Collect()
{
  for (; m_Marks.size() > 1 && !IsPending(m_Marks[1].second); m_Marks.pop_front())
  {
    const auto getTime = [&](std::size_t mark) {
      return m_Marks[mark].second.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    };
    if (m_Marks[0].first && getTime(1) > getTime(0))
      m_Timings.Add(*m_Marks[0].first, 1e-9 * static_cast<double>(getTime(1) - getTime(0)));
  }
}

} // namespace lamino
