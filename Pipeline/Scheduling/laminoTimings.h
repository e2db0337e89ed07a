#pragma once

#include "laminoDevice.h"
#include "laminoReconstruction.h"
#include "laminoStopwatch.h"

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace lamino
{

const char * GetStageName(Stage stage);

/** Where a job's time went. Threads may share one. */
class Timings
{
public:
  void Add(Stage stage, double seconds);

  /** Counts the time in which any thread is within such a call. */
  void Measure(Stage stage, const std::function<void()> & work);

  std::map<Stage, double> GetSeconds() const;

private:
  mutable std::mutex m_Mutex;
  std::map<Stage, double> m_Seconds;
  std::map<Stage, std::pair<std::size_t, Stopwatch>> m_Active;
};

/** Adds the time that queued kernels take on a device to a job's timings. */
class DeviceClock
{
public:
  DeviceClock(Device::Pointer device, Timings & timings)
    : m_Device(std::move(device))
    , m_Timings(timings)
  {}

  /** What is queued from now on belongs to this stage, or to none. Gives the event of all that is queued so far. */
  cl::Event Enter(std::optional<Stage> stage);

  /** Counts what has ended. */
  void Collect();

private:
  Device::Pointer m_Device;
  Timings & m_Timings;
  std::deque<std::pair<std::optional<Stage>, cl::Event>> m_Marks;
};

} // namespace lamino
