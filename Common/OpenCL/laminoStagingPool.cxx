#include "laminoStagingPool.h"

#include "laminoAddressSpace.h"
#include "laminoDevice.h"

#include <utility>

namespace lamino
{

StagingPool::~StagingPool()
{
  for (const Slot & slot : m_Idle)
    if (slot.host != nullptr)
      Free(slot);
  m_Device.GetUploadQueue().finish();
}

StagingPool::Slot StagingPool::Allocate(std::size_t bytes)
{
  RequireAddressRoom(bytes, "a transfer");
  const auto turn = m_Device.TakeTurn();
  cl_int status = CL_SUCCESS;
  Slot slot;
  slot.memory = cl::Buffer(m_Device.GetContext(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
  CheckOpenCL(status, "allocate pinned memory");
  slot.host = static_cast<char *>(m_Device.GetDownloadQueue().enqueueMapBuffer(
    slot.memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status));
  CheckOpenCL(status, "map pinned memory");
  return slot;
}

void StagingPool::Free(const Slot & slot)
{
  const auto turn = m_Device.TakeTurn();
  m_Device.GetUploadQueue().enqueueUnmapMemObject(slot.memory, slot.host);
}

std::shared_ptr<void> StagingPool::Pin(std::size_t bytes)
{
  const Slot slot = Allocate(bytes);
  const std::scoped_lock lock(m_Mutex);
  m_Arrays.insert(slot.host);
  return { slot.host, [this, slot, device = m_Device.shared_from_this()](const void * array) {
            Free(slot);
            const std::scoped_lock ownLock(m_Mutex);
            m_Arrays.erase(array);
          } };
}

bool StagingPool::IsPinned(const void * array)
{
  const std::scoped_lock lock(m_Mutex);
  return m_Arrays.contains(array);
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
  const std::scoped_lock lock(m_Mutex);
  m_Idle.push_back(slot);
  m_Returned.notify_one();
}

void StagingPool::Lend(const std::function<cl::Event(char *)> & use)
{
  Slot slot = Take();
  try
  {
    if (slot.host == nullptr)
      slot = Allocate(m_SlotBytes);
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
