#include "laminoBufferPool.h"

#include "laminoDevice.h"
#include "laminoError.h"

#include <fmt/core.h>

#include <algorithm>

namespace lamino
{

BufferPool::Block BufferPool::Take(std::size_t bytes)
{
  const DeviceInfo & info = m_Device.GetInfo();
  const std::lock_guard lock(m_Mutex);

  // The block that has been idle longest is the least likely to be still in use.
  const auto idle =
    std::find_if(m_Idle.begin(), m_Idle.end(), [&](const Block & block) { return block.bytes == bytes; });
  Block block;
  if (idle != m_Idle.end())
  {
    block = std::move(*idle);
    m_Idle.erase(idle);
    m_IdleBytes -= bytes;
  }
  else
  {
    const std::size_t available = std::min(info.maxAllocation, info.globalMemory - m_TakenBytes);
    if (bytes > available)
      Fail(fmt::format(
        "A buffer of {} does not fit on '{}', which has room for {}. Request a smaller region, or stream it.",
        FormatBytes(static_cast<double>(bytes)), info.name, FormatBytes(static_cast<double>(available))));
    const std::size_t half = info.globalMemory / 2;
    ShrinkIdleTo(half - std::min(half, m_TakenBytes + bytes));
    cl_int status = CL_SUCCESS;
    block = { cl::Buffer(m_Device.GetContext(), CL_MEM_READ_WRITE, bytes, nullptr, &status), bytes, {} };
    CheckOpenCL(status, "allocate " + FormatBytes(static_cast<double>(bytes)));
  }
  m_TakenBytes += bytes;
  return block;
}

void BufferPool::Return(Block block)
{
  const std::lock_guard lock(m_Mutex);
  m_TakenBytes -= block.bytes;
  m_IdleBytes += block.bytes;
  m_Idle.push_back(std::move(block));
  ShrinkIdleTo(m_Device.GetInfo().globalMemory / 8);
}

void BufferPool::ShrinkIdleTo(std::size_t bytes)
{
  constexpr std::size_t maxIdleBlocks = 64;
  while (m_IdleBytes > bytes || m_Idle.size() > maxIdleBlocks)
  {
    m_IdleBytes -= m_Idle.front().bytes;
    m_Idle.pop_front();
  }
}

} // namespace lamino
