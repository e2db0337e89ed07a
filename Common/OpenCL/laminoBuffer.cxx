#include "laminoBuffer.h"

#include "laminoBufferPool.h"
#include "laminoError.h"

#include <mutex>
#include <set>

namespace lamino
{

struct Buffer::State
{
  ~State()
  {
    if (isPooled)
      device->GetBufferPool().Return(std::move(block));
  }

  Device::Pointer device;
  BufferPool::Block block;
  bool isPooled = false;
  std::mutex mutex;
};

Buffer::Buffer(const Device::Pointer & device, std::size_t bytes)
  : m_State(std::make_shared<State>())
{
  m_State->device = device;
  m_State->block = device->GetBufferPool().Take(bytes);
  m_State->isPooled = true;
}

Buffer Buffer::Borrow(const Device::Pointer & device, const cl::Buffer & memory, std::size_t bytes)
{
  if (memory() == nullptr || memory.getInfo<CL_MEM_CONTEXT>()() != device->GetContext()() ||
      memory.getInfo<CL_MEM_SIZE>() < bytes)
    Fail("A caller's buffer must belong to the device's context, and hold at least " + std::to_string(bytes) +
         " bytes.");
  Buffer buffer;
  buffer.m_State = std::make_shared<State>();
  buffer.m_State->device = device;
  buffer.m_State->block = { memory, bytes, {} };
  return buffer;
}

const Device::Pointer & Buffer::GetDevice() const
{
  return m_State->device;
}

const cl::Buffer & Buffer::GetMemory() const
{
  return m_State->block.memory;
}

std::size_t Buffer::GetSize() const
{
  return m_State->block.bytes;
}

void Buffer::FillWithZeros() const
{
  const cl::CommandQueue & queue = GetDevice()->GetComputeQueue();
  // NVIDIA's fill hangs or faults once its size or offset reaches 2^31 patterns.
  constexpr std::size_t most = std::size_t{ 1 } << 30U;
  for (std::size_t start = 0; start < GetSize(); start += most)
    Enqueue(queue, { this }, "clear a buffer", [&](const auto * after, cl::Event * done) {
      const cl_buffer_region region{ start, std::min(most, GetSize() - start) };
      const auto fill = [&](auto zero) {
        if (start / sizeof(zero) <= most)
          return queue.enqueueFillBuffer(GetMemory(), zero, start, region.size, after, done);
        cl_int status = CL_SUCCESS;
        const auto part = cl::Buffer(GetMemory()).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
        return status != CL_SUCCESS ? status : queue.enqueueFillBuffer(part, zero, 0, region.size, after, done);
      };
      return region.size % sizeof(cl_uint) == 0 ? fill(cl_uint{ 0 }) : fill(cl_uchar{ 0 });
    });
}

cl::Event Buffer::GetLastUse() const
{
  const std::scoped_lock lock(m_State->mutex);
  return m_State->block.lastUse;
}

void Buffer::Wait() const
{
  WaitFor(GetLastUse());
}

cl::Event Buffer::Enqueue(const cl::CommandQueue & queue,
                          const std::vector<const Buffer *> & buffers,
                          std::string_view action,
                          const Command & command)
{
  // A command that slipped in before this one is stored would be forgotten, and its memory recycled while it runs.
  // The set gives all threads one order of locking.
  std::set<State *> states;
  for (const Buffer * buffer : buffers)
    states.insert(buffer->m_State.get());
  std::vector<std::unique_lock<std::mutex>> locks;
  std::vector<cl::Event> after;
  for (State * state : states)
  {
    locks.emplace_back(state->mutex);
    if (state->block.lastUse() != nullptr)
      after.push_back(state->block.lastUse);
  }
  const auto turn = buffers.empty() ? std::unique_lock<std::mutex>() : buffers[0]->GetDevice()->TakeTurn();
  cl::Event done;
  CheckOpenCL(command(&after, &done), action);
  // Another queue may wait for an event only once its own queue is flushed.
  CheckOpenCL(queue.flush(), action);
  for (State * state : states)
    state->block.lastUse = done;
  return done;
}

void CopyBox(const Buffer & source, const ByteBox & from, const Buffer & target, const ByteBox & to)
{
  const std::size_t fromSlice = from.arraySize[0] * from.arraySize[1];
  const std::size_t toSlice = to.arraySize[0] * to.arraySize[1];
  if (from.HasWholeSlices() && to.HasWholeSlices())
    return CopyBytes(source, from.start[2] * fromSlice, target, to.start[2] * toSlice, from.GetBytes());
  const cl::CommandQueue & queue = source.GetDevice()->GetComputeQueue();
  Buffer::Enqueue(queue, { &source, &target }, "copy a buffer", [&](const auto * after, cl::Event * done) {
    return queue.enqueueCopyBufferRect(source.GetMemory(), target.GetMemory(), from.start, to.start, from.size,
                                       from.arraySize[0], fromSlice, to.arraySize[0], toSlice, after, done);
  });
}

void CopyBytes(const Buffer & source, std::size_t from, const Buffer & target, std::size_t to, std::size_t bytes)
{
  // Not as a box of one row, because NVIDIA refuses a pitch of gigabytes.
  const cl::CommandQueue & queue = source.GetDevice()->GetComputeQueue();
  Buffer::Enqueue(queue, { &source, &target }, "copy a buffer", [&](const auto * after, cl::Event * done) {
    return queue.enqueueCopyBuffer(source.GetMemory(), target.GetMemory(), from, to, bytes, after, done);
  });
}

} // namespace lamino
