#include "laminoBufferPool.h"

#include "laminoAddressSpace.h"
#include "laminoDevice.h"
#include "laminoError.h"

#include <fmt/core.h>

#include <algorithm>

namespace lamino
{
namespace
{

cl::Buffer Allocate(const Device & device, std::size_t bytes)
{
  const std::string size = FormatBytes(static_cast<double>(bytes));
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  if (device.GetInfo().sharesHostMemory && GetAddressLimit())
  {
    RequireAddressRoom(bytes, "a buffer of " + size);
    // PoCL otherwise allocates on first use, and does not survive a failure there.
    flags |= CL_MEM_ALLOC_HOST_PTR;
  }
  cl_int status = CL_SUCCESS;
  cl::Buffer memory(device.GetContext(), flags, bytes, nullptr, &status);
  CheckOpenCL(status, "allocate " + size);
  return memory;
}

} // namespace

BufferPool::Block BufferPool::Take(std::size_t bytes)
{
  const DeviceInfo & info = m_Device.GetInfo();
  const std::scoped_lock lock(m_Mutex);

  // The block that has been idle longest is the least likely to be still in use. A table that waited for its block
  // would hold up all uploads behind it.
  const bool isTable = bytes <= std::min<std::size_t>(32U << 10U, info.globalMemory / 4096);
  const auto idle = std::ranges::find_if(m_Idle, [&](const Block & block) {
    return block.bytes == bytes && !(m_Room && isTable && IsPending(block.lastUse));
  });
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
      throw OutOfDeviceMemory(fmt::format(
        "A buffer of {} does not fit on '{}', which has room for {}. Request a smaller region, or stream it.",
        FormatBytes(static_cast<double>(bytes)), info.name, FormatBytes(static_cast<double>(available))));
    const std::size_t room = m_Room.value_or(info.globalMemory / 2);
    ShrinkIdleTo(room - std::min(room, m_TakenBytes + bytes));
    m_Peak = std::max(m_Peak, m_TakenBytes + m_IdleBytes + bytes);
    block = { Allocate(m_Device, bytes), bytes, {} };
  }
  m_TakenBytes += bytes;
  return block;
}

void BufferPool::Return(Block block)
{
  const std::scoped_lock lock(m_Mutex);
  m_TakenBytes -= block.bytes;
  m_IdleBytes += block.bytes;
  m_Idle.push_back(std::move(block));
  ShrinkIdleTo(m_Room ? m_IdleBytes : m_Device.GetInfo().globalMemory / 8);
}

std::size_t BufferPool::GetPeak()
{
  const std::scoped_lock lock(m_Mutex);
  return m_Peak;
}

void BufferPool::ShrinkIdleTo(std::size_t bytes)
{
  constexpr std::size_t maxIdleBlocks = 64;
  while (m_IdleBytes > bytes || m_Idle.size() > maxIdleBlocks)
  {
    // The driver frees a block only after its last command.
    if (m_Room && m_IdleBytes > bytes && IsPending(m_Idle.front().lastUse))
      m_Idle.front().lastUse.wait();
    m_IdleBytes -= m_Idle.front().bytes;
    m_Idle.pop_front();
  }
}

} // namespace lamino
