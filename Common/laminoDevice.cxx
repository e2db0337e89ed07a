#include "laminoDevice.h"

#include "laminoBufferPool.h"
#include "laminoFFT.h"
#include "laminoProgramCache.h"
#include "laminoStagingPool.h"

#include <itkMacro.h>

#include <mutex>

namespace lamino
{
namespace
{

struct DefaultDevice
{
  std::mutex mutex;
  Device::Pointer device;
};

// Never destroyed: drivers may already be unloaded when static destructors run.
DefaultDevice & GetDefaultDevice()
{
  static auto * instance = new DefaultDevice;
  return *instance;
}

} // namespace

Device::Pointer Device::Open(const std::string & choice)
{
  const auto candidates = MatchDevices(ListDevices(), choice.empty() ? GetDeviceChoice() : choice);
  for (std::size_t index = 0; index + 1 < candidates.size(); ++index)
  {
    try
    {
      return std::make_shared<Device>(candidates[index]);
    }
    catch (const itk::ExceptionObject &)
    {
      continue; // A broken driver may list a device that it cannot open.
    }
  }
  return std::make_shared<Device>(candidates.back());
}

Device::Pointer Device::GetDefault()
{
  DefaultDevice & current = GetDefaultDevice();
  const std::lock_guard lock(current.mutex);
  if (!current.device)
    current.device = Open();
  return current.device;
}

void Device::SetDefault(Pointer device)
{
  DefaultDevice & current = GetDefaultDevice();
  const std::lock_guard lock(current.mutex);
  current.device = std::move(device);
}

Device::Device(DeviceInfo info)
  : m_Info(std::move(info))
{
  const std::string action = "open the device '" + m_Info.name + "'";
  cl_int status = CL_SUCCESS;
  m_Context = cl::Context(m_Info.handle, nullptr, nullptr, nullptr, &status);
  CheckOpenCL(status, action);
  for (auto * queue : { &m_ComputeQueue, &m_UploadQueue, &m_DownloadQueue })
  {
    *queue = cl::CommandQueue(m_Context, m_Info.handle, 0, &status);
    CheckOpenCL(status, action);
  }
  m_BufferPool = std::make_unique<BufferPool>(*this);
  m_FFTPlans = std::make_unique<FFTPlans>(*this);
  m_ProgramCache = std::make_unique<ProgramCache>(*this);
  m_StagingPool = std::make_unique<StagingPool>(*this);
}

Device::~Device()
{
  m_UploadQueue.finish();
  m_ComputeQueue.finish();
}

void Device::Finish() const
{
  for (const auto * queue : { &m_UploadQueue, &m_ComputeQueue, &m_DownloadQueue })
    CheckOpenCL(queue->finish(), "finish its work");
}

} // namespace lamino
