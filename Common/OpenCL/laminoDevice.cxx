#include "laminoDevice.h"

#include "laminoBufferPool.h"
#include "laminoFFT.h"
#include "laminoParallel.h"
#include "laminoProgramCache.h"
#include "laminoStagingPool.h"
#include "laminoVendorQuirks.h"

#include <itkMacro.h>

#include <algorithm>
#include <future>
#include <mutex>

namespace lamino
{
namespace
{

std::mutex defaultMutex;

// Never destroyed: drivers may already be unloaded when static destructors run.
Device::Pointer & GetDefaultDevice()
{
  static auto * instance = new Device::Pointer;
  return *instance;
}

/** Null if the device fails. A broken driver may list one that it cannot open. */
Device::Pointer TryToOpen(const DeviceInfo & info)
try
{
  return std::make_shared<Device>(info);
}
catch (const itk::ExceptionObject &)
{
  return nullptr;
}

Device::Pointer OpenFirstWorking(const std::vector<DeviceInfo> & candidates)
{
  for (std::size_t index = 0; index + 1 < candidates.size(); ++index)
    if (auto device = TryToOpen(candidates[index]))
      return device;
  return std::make_shared<Device>(candidates.back());
}

} // namespace

Device::Pointer Device::Open(const std::string & choice)
{
  return OpenFirstWorking(ChooseDevices(choice));
}

std::vector<Device::Pointer> Device::OpenAll(const std::string & choice, std::size_t own, std::size_t sharers)
{
  const std::string text = choice.empty() ? GetDeviceChoice() : choice;
  auto candidates = ChooseDevices(text);
  const bool takesAll = text == AllDevices;
  if (!takesAll && !text.contains(','))
  {
    const auto worse = std::ranges::find_if(candidates, [&](const DeviceInfo & info) {
      return info.isGpu != candidates[0].isGpu || info.sharesHostMemory != candidates[0].sharesHostMemory;
    });
    std::rotate(candidates.begin(), candidates.begin() + static_cast<long>(own) % (worse - candidates.begin()), worse);
    return { OpenFirstWorking(candidates) };
  }
  std::vector<std::future<Pointer>> opening;
  for (std::size_t index = own % candidates.size(); index < candidates.size(); index += sharers)
    opening.push_back(std::async(OnThreadIfPossible, [&, index] {
      return takesAll ? TryToOpen(candidates[index]) : std::make_shared<Device>(candidates[index]);
    }));
  std::vector<Pointer> devices;
  for (auto & each : opening)
    if (auto device = each.get())
      devices.push_back(std::move(device));
  return devices.empty() ? std::vector{ OpenFirstWorking(candidates) } : devices;
}

Device::Pointer Device::GetDefault()
{
  const std::scoped_lock lock(defaultMutex);
  if (!GetDefaultDevice())
    GetDefaultDevice() = Open();
  return GetDefaultDevice();
}

void Device::SetDefault(Pointer device)
{
  const std::scoped_lock lock(defaultMutex);
  GetDefaultDevice() = std::move(device);
}

Device::Device(DeviceInfo info)
  : m_Info(std::move(info))
  , m_Statistics(std::make_shared<Statistics>())
  , m_Turn(TakesCommandsFromThreads(m_Info) ? nullptr : std::make_shared<std::mutex>())
{
  const std::string action = "open the device '" + m_Info.name + "'";
  cl_int status = CL_SUCCESS;
  m_Context = cl::Context(m_Info.handle, nullptr, nullptr, nullptr, &status);
  CheckOpenCL(status, action);
  for (auto * queue : { &m_ComputeQueue, &m_UploadQueue, &m_DownloadQueue })
  {
    *queue =
      cl::CommandQueue(m_Context, m_Info.handle, queue == &m_ComputeQueue ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    CheckOpenCL(status, action);
  }
  m_BufferPool = std::make_unique<BufferPool>(*this, std::nullopt);
  m_FFTPlans = std::make_shared<FFTPlans>(*this);
  m_ProgramCache = std::make_shared<ProgramCache>(*this);
  m_StagingPool = std::make_unique<StagingPool>(*this, StagingPool::MaxBytes);
}

Device::Device(Pointer whole, const Allowance & allowance)
  : m_Whole(std::move(whole))
  , m_Info(m_Whole->m_Info)
  , m_Context(m_Whole->m_Context)
  , m_ComputeQueue(m_Whole->m_ComputeQueue)
  , m_UploadQueue(m_Whole->m_UploadQueue)
  , m_DownloadQueue(m_Whole->m_DownloadQueue)
  , m_Statistics(m_Whole->m_Statistics)
  , m_Turn(m_Whole->m_Turn)
  , m_BufferPool(
      std::make_unique<BufferPool>(*this, allowance.memory - std::min(allowance.memory, allowance.foreignMemory)))
  , m_FFTPlans(m_Whole->m_FFTPlans)
  , m_ProgramCache(m_Whole->m_ProgramCache)
  , m_StagingPool(std::make_unique<StagingPool>(*this, allowance.stagingMemory))
{
  m_Info.globalMemory = std::min(m_Info.globalMemory, allowance.memory);
  m_Info.maxAllocation = std::min(m_Info.maxAllocation, allowance.memory);
  m_Info.batchMemory = std::min(m_Info.batchMemory, allowance.batchMemory);
}

Device::~Device()
{
  m_UploadQueue.finish();
  m_ComputeQueue.finish();
}

std::unique_lock<std::mutex> Device::TakeTurn()
{
  return m_Turn ? std::unique_lock(*m_Turn) : std::unique_lock<std::mutex>();
}

void Device::Finish() const
{
  for (const auto * queue : { &m_UploadQueue, &m_ComputeQueue, &m_DownloadQueue })
    CheckOpenCL(queue->finish(), "finish its work");
}

} // namespace lamino
