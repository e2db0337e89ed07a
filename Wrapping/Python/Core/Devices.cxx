#include "Binding.h"
#include "laminoReports.h"
#include "laminoSelfTest.h"
#include "laminoTuner.h"

#include <thread>
#include <unistd.h>

namespace lamino::python
{
namespace
{

using Clock = std::chrono::steady_clock;

/** The process that first used OpenCL, or 0. */
std::atomic<pid_t> owner{ 0 };

std::string ListDevices(const std::string & choice, bool checks)
{
  VerifyProcess();
  const nb::gil_scoped_release release;
  const ProgressCallback progress = WatchProgress({});
  const cl::Device chosen = ChooseDevices(choice).front().handle;
  const auto checked = checks ? OpenDevices(choice) : std::vector<Device::Pointer>();
  Json list = Json::array();
  for (const DeviceInfo & info : SurveyDevices().usable)
  {
    Json & entry = list.emplace_back(Json{ { "index", list.size() },
                                           { "name", info.GetLabel() },
                                           { "is_gpu", info.isGpu },
                                           { "memory", info.globalMemory },
                                           { "is_default", info.handle == chosen } });
    for (const auto & device : checked)
      if (device->GetInfo().handle == info.handle)
        CheckDevice(device, [&](const CheckResult & result) {
          entry["passed"][result.family] = result.Passed();
          progress(0);
        });
  }
  return ToText(list);
}

std::map<std::string, double> Tune(const std::string & choice, bool resets)
{
  VerifyProcess();
  const nb::gil_scoped_release release;
  const ProgressCallback progress = WatchProgress({});
  std::map<std::string, double> speedUps;
  // Other threads may be using the devices that stay open.
  TuneAndStore(Device::Open(choice), resets, [&](const TuningResult & result) {
    speedUps[result.kernel] = result.speedUp;
    progress(0);
  });
  return speedUps;
}

} // namespace

void VerifyProcess()
{
  if (pid_t first = 0; !owner.compare_exchange_strong(first, getpid()) && first != getpid())
    throw std::runtime_error("This process was forked after OpenCL had been used, and OpenCL does not survive a fork. "
                             "Start processes with multiprocessing's 'spawn' or 'forkserver' method.");
}

HeldBuffer::HeldBuffer(Buffer held)
  : buffer(new Buffer(std::move(held)), [](const Buffer * own) {
    if (owner == getpid())
      delete own;
  })
{}

const Buffer & HeldBuffer::Get() const
{
  VerifyProcess();
  return *buffer;
}

std::vector<Device::Pointer> OpenDevices(const std::string & choice)
{
  VerifyProcess();
  // Never destroyed: drivers may already be unloaded when static destructors run.
  static auto & open = *new std::map<std::string, std::vector<Device::Pointer>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto & devices = open[choice];
  if (devices.empty())
  {
    devices = Device::OpenAll(choice);
    // Two names for one device must share its arrays.
    for (Device::Pointer & device : devices)
      for (const auto & [name, others] : open)
        for (const Device::Pointer & other : others)
          if (name != choice && other->GetInfo().handle == device->GetInfo().handle)
            device = other;
  }
  return devices;
}

ProgressCallback WatchProgress(nb::handle report)
{
  return [report, last = Clock::now()](double fraction) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50))
      return;
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0)
      throw nb::python_error();
    if (report && !report.is_none())
      report(fraction);
    last = Clock::now();
  };
}

void Await(const Buffer & buffer, const ProgressCallback & progress)
{
  buffer.GetDevice()->GetComputeQueue().flush();
  const auto start = Clock::now();
  // The naps grow with the wait, so they add at most a thirtieth to it.
  for (const cl::Event event = buffer.GetLastUse();
       event() != nullptr && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE; progress(0))
    std::this_thread::sleep_for(std::min<Clock::duration>((Clock::now() - start) / 30, std::chrono::milliseconds(5)));
}

void BindDevices(nb::module_ & module)
{
  module.def("list_devices", ListDevices).def("tune", Tune);
}

} // namespace lamino::python
