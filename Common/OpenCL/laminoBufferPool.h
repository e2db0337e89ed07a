#pragma once

#include "laminoOpenCL.h"

#include <list>
#include <mutex>
#include <optional>

namespace lamino
{

class Device;

/** Recycles device memory, because allocating it takes longer than most kernels. */
class BufferPool
{
public:
  struct Block
  {
    cl::Buffer memory;
    std::size_t bytes = 0;
    /** The last command that touches the memory. It may still be running. */
    cl::Event lastUse;
  };

  /** With a `room` of its own, it keeps idle blocks until that is full, and then waits for them to be freed. */
  BufferPool(Device & device, std::optional<std::size_t> room)
    : m_Device(device)
    , m_Room(room)
  {}

  /** Throws OutOfDeviceMemory when `bytes` exceed the device's largest allocation or the memory that is left. */
  Block Take(std::size_t bytes);

  void Return(Block block);

  /** The most bytes that were allocated at once. */
  std::size_t GetPeak();

private:
  void ShrinkIdleTo(std::size_t bytes);

  Device & m_Device;
  std::optional<std::size_t> m_Room;
  std::mutex m_Mutex;
  std::list<Block> m_Idle;
  std::size_t m_IdleBytes = 0;
  std::size_t m_TakenBytes = 0;
  std::size_t m_Peak = 0;
};

} // namespace lamino
