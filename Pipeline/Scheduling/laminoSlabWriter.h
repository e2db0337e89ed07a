#pragma once

#include "laminoBuffer.h"
#include "laminoTimings.h"
#include "laminoVolumeWriter.h"

#include <condition_variable>
#include <future>
#include <list>

namespace lamino
{

/** Downloads slabs of a volume and writes their slices, on its own threads. Its calls throw what those met. */
class SlabWriter
{
public:
  /** It holds at most `hostSlices` slices. Downloads come first, which frees the device. */
  SlabWriter(VolumeWriter & output, std::size_t sliceBytes, std::size_t hostSlices, Timings & timings);
  SlabWriter(const SlabWriter &) = delete;
  SlabWriter & operator=(const SlabWriter &) = delete;

  /** Drops what has not been written. */
  ~SlabWriter();

  /** The work on `voxels` may still be queued. */
  void Push(std::size_t firstSlice, Buffer voxels);

  /** Those that still take device memory. */
  std::size_t CountSlabs();

  /** Waits briefly for a slab to leave the device, or for the last write. True once all is written. */
  bool Wait();

private:
  using Slice = std::unique_ptr<float[]>;

  struct Slab
  {
    std::size_t firstSlice;
    Buffer voxels;
    std::size_t slices;
    std::size_t started = 0;
    std::size_t downloaded = 0;
  };

  void Work();
  std::list<Slab>::iterator FindDownload();
  void Download(std::list<Slab>::iterator slab, std::unique_lock<std::mutex> & lock);
  void Write(std::unique_lock<std::mutex> & lock);
  void ThrowFailure() const;

  VolumeWriter & m_Output;
  std::size_t m_SliceBytes;
  Timings & m_Timings;
  std::mutex m_Mutex;
  std::condition_variable m_HasWork;
  std::condition_variable m_Advanced;
  std::list<Slab> m_Slabs;
  /** Those that were never used are null, and lie at the front. */
  std::vector<Slice> m_FreeSlices;
  std::deque<std::pair<std::size_t, Slice>> m_Downloaded;
  std::size_t m_Unwritten = 0;
  bool m_AwaitsDevice = false;
  bool m_Stops = false;
  std::exception_ptr m_Failure;
  std::vector<std::future<void>> m_Threads;
};

} // namespace lamino
