#include "laminoStagingPool.h"

#include "laminoDevice.h"

#include <utility>

namespace lamino
{
namespace
{

bool IsPending(const cl::Event & event)
{
  return event() != nullptr && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
}

} // namespace

StagingPool::~StagingPool()
{
  for (const Slot & slot : m_Idle)
    if (slot.host != nullptr)
      m_Device.GetUploadQueue().enqueueUnmapMemObject(slot.memory, slot.host);
  m_Device.GetUploadQueue().finish();
}

StagingPool::Slot StagingPool::Take()
{
  std::unique_lock lock(m_Mutex);
  if (m_Count < MaxSlots && (m_Idle.empty() || IsPending(m_Idle.front().busy)))
  {
    ++m_Count;
    return {};
  }
  m_Returned.wait(lock, [&] { return !m_Idle.empty(); });
  Slot slot = std::move(m_Idle.front());
  m_Idle.pop_front();
  return slot;
}

void StagingPool::Return(const Slot & slot)
{
  const std::lock_guard lock(m_Mutex);
  m_Idle.push_back(slot);
  m_Returned.notify_one();
}

void StagingPool::Lend(const std::function<cl::Event(char *)> & use)
{
  Slot slot = Take();
  try
  {
    if (slot.host == nullptr)
    {
      cl_int status = CL_SUCCESS;
      slot.memory = cl::Buffer(m_Device.GetContext(), CL_MEM_ALLOC_HOST_PTR, SlotBytes, nullptr, &status);
      CheckOpenCL(status, "allocate pinned memory");
      slot.host = static_cast<char *>(m_Device.GetDownloadQueue().enqueueMapBuffer(
        slot.memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, SlotBytes, nullptr, nullptr, &status));
      CheckOpenCL(status, "map pinned memory");
    }
    WaitFor(std::exchange(slot.busy, {}));
    slot.busy = use(slot.host);
  }
  catch (...)
  {
    Return(slot);
    throw;
  }
  Return(slot);
}

} // namespace lamino
