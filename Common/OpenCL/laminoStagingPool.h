#pragma once

#include "laminoOpenCL.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

namespace lamino
{

class Device;

/** A few small pinned host buffers. GPUs copy several times faster from pinned memory, but pinning is slow. */
class StagingPool
{
public:
  static constexpr std::size_t MaxSlots = 16;
  static constexpr std::size_t MaxBytes = std::size_t{ 64 } << 20U;

  /** All slots together take `bytes`. */
  StagingPool(Device & device, std::size_t bytes)
    : m_Device(device)
    , m_SlotBytes(bytes / MaxSlots)
  {}
  ~StagingPool();

  std::size_t GetSlotBytes() const { return m_SlotBytes; }

  /** Lends a slot of pinned memory to `use`, which returns the command that still reads them, if any. */
  void Lend(const std::function<cl::Event(char *)> & use);

  /** A large pinned array, from which uploads need no staging. It keeps the device open. */
  std::shared_ptr<void> Pin(std::size_t bytes);

  /** Whether an array starts where one from Pin() does. */
  bool IsPinned(const void * array);

private:
  struct Slot
  {
    cl::Buffer memory;
    char * host = nullptr;
    cl::Event busy;
  };

  Slot Allocate(std::size_t bytes);
  void Free(const Slot & slot);
  Slot Take();
  void Return(const Slot & slot);

  Device & m_Device;
  std::size_t m_SlotBytes;
  std::mutex m_Mutex;
  std::condition_variable m_Returned;
  std::deque<Slot> m_Idle;
  std::size_t m_Count = 0;
  std::set<const void *> m_Arrays;
};

} // namespace lamino
