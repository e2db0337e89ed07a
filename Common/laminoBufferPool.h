#pragma once

#include "laminoOpenCL.h"

#include <list>
#include <mutex>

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

  explicit BufferPool(Device & device)
    : m_Device(device)
  {}

  /** Throws when `bytes` exceed the device's largest allocation or the memory that is left. */
  Block Take(std::size_t bytes);

  void Return(Block block);

private:
  void ShrinkIdleTo(std::size_t bytes);

  Device & m_Device;
  std::mutex m_Mutex;
  std::list<Block> m_Idle;
  std::size_t m_IdleBytes = 0;
  std::size_t m_TakenBytes = 0;
};

} // namespace lamino
