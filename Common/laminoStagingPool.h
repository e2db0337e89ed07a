#pragma once

#include "laminoOpenCL.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace lamino
{

class Device;

/** A few small pinned host buffers. GPUs copy several times faster from pinned memory, but pinning is slow. */
class StagingPool
{
public:
  static constexpr std::size_t SlotBytes = std::size_t{ 4 } << 20;
  static constexpr std::size_t MaxSlots = 16;

  explicit StagingPool(Device & device)
    : m_Device(device)
  {}
  StagingPool(const StagingPool &) = delete;
  StagingPool & operator=(const StagingPool &) = delete;
  ~StagingPool();

  /** Lends SlotBytes of pinned memory to `use`, which returns the command that still reads them, if any. */
  void Lend(const std::function<cl::Event(char *)> & use);

private:
  struct Slot
  {
    cl::Buffer memory;
    char * host = nullptr;
    cl::Event busy;
  };

  Slot Take();
  void Return(const Slot & slot);

  Device & m_Device;
  std::mutex m_Mutex;
  std::condition_variable m_Returned;
  std::deque<Slot> m_Idle;
  std::size_t m_Count = 0;
};

} // namespace lamino
