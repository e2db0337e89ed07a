#pragma once

#include "laminoDevice.h"

#include <functional>
#include <memory>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** A shared handle to device memory. It remembers the last command that touches it, which orders commands across the
 * device's queues and keeps recycled memory safe. */
class Buffer
{
public:
  /** Queues one command that waits for the given events and signals the last argument. */
  using Command = std::function<cl_int(const std::vector<cl::Event> *, cl::Event *)>;

  Buffer() = default;

  /** Uninitialised memory. */
  Buffer(const Device::Pointer & device, std::size_t bytes);

  /** The first `bytes` of a caller's memory, on which the caller has no work pending. Past 4 GiB it must not be a
   * sub-buffer. */
  static Buffer Borrow(const Device::Pointer & device, const cl::Buffer & memory, std::size_t bytes);

  explicit operator bool() const { return m_State != nullptr; }
  const Device::Pointer & GetDevice() const;
  const cl::Buffer & GetMemory() const;
  std::size_t GetSize() const;

  /** True when no other handle refers to this memory. */
  bool IsUnique() const { return m_State.use_count() == 1; }

  void FillWithZeros() const;

  /** The last command on this buffer that is queued so far, if any. */
  cl::Event GetLastUse() const;

  /** Waits for the commands on this buffer that are queued so far. */
  void Wait() const;

  /** Queues `command` behind the earlier commands on `buffers`. `action` describes it, as for CheckOpenCL().
   * The buffers are locked meanwhile, so `command` must not wait for them or queue through them. */
  static cl::Event Enqueue(const cl::CommandQueue & queue,
                           const std::vector<const Buffer *> & buffers,
                           std::string_view action,
                           const Command & command);

private:
  struct State;
  std::shared_ptr<State> m_State;
};

/** A box of bytes within a larger array. Axis 0 counts bytes, and the others rows and slices. */
struct ByteBox
{
  std::array<std::size_t, 3> arraySize;
  std::array<std::size_t, 3> start;
  std::array<std::size_t, 3> size;

  /** All of a flat array. */
  static ByteBox Whole(std::size_t bytes) { return { { bytes, 1, 1 }, { 0, 0, 0 }, { bytes, 1, 1 } }; }

  std::size_t GetBytes() const { return size[0] * size[1] * size[2]; }

  bool HasWholeSlices() const { return size[0] == arraySize[0] && size[1] == arraySize[1]; }

  /** The same box as an array of its own. */
  ByteBox Packed() const { return { size, { 0, 0, 0 }, size }; }
};

/** Copies `bytes` from one offset to another on one device. */
void CopyBytes(const Buffer & source, std::size_t from, const Buffer & target, std::size_t to, std::size_t bytes);

/** Copies between boxes of equal size on one device. */
void CopyBox(const Buffer & source, const ByteBox & from, const Buffer & target, const ByteBox & to);

} // namespace lamino
#pragma GCC visibility pop
