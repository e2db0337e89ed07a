#include "laminoSlabWriter.h"

#include "laminoParallel.h"
#include "laminoStagingPool.h"
#include "laminoTransfer.h"

namespace lamino
{

SlabWriter::SlabWriter(VolumeWriter & output, std::size_t sliceBytes, std::size_t hostSlices, Timings & timings)
  : m_Output(output)
  , m_SliceBytes(sliceBytes)
  , m_Timings(timings)
  , m_FreeSlices(hostSlices)
{
  const std::size_t threads = std::min({ hostSlices, CountCores(), StagingPool::MaxSlots });
  m_Threads.reserve(threads);
  try
  {
    while (m_Threads.size() < threads)
      m_Threads.push_back(StartThread([this] { Work(); }));
  }
  catch (...)
  {
    // One thread is enough, and only slower.
    if (m_Threads.empty())
      throw;
  }
}

SlabWriter::~SlabWriter()
{
  {
    const std::scoped_lock lock(m_Mutex);
    m_Stops = true;
  }
  m_HasWork.notify_all();
  for (const auto & thread : m_Threads)
    thread.wait();
}

void SlabWriter::ThrowFailure() const
{
  if (m_Failure)
    std::rethrow_exception(m_Failure);
}

void SlabWriter::Push(std::size_t firstSlice, Buffer voxels)
{
  const std::scoped_lock lock(m_Mutex);
  ThrowFailure();
  const std::size_t slices = voxels.GetSize() / m_SliceBytes;
  m_Slabs.push_back({ firstSlice, std::move(voxels), slices });
  m_Unwritten += slices;
  m_HasWork.notify_one();
}

std::size_t SlabWriter::CountSlabs()
{
  const std::scoped_lock lock(m_Mutex);
  ThrowFailure();
  return m_Slabs.size();
}

bool SlabWriter::Wait()
{
  std::unique_lock lock(m_Mutex);
  if (m_Unwritten > 0 && !m_Failure)
    m_Advanced.wait_for(lock, std::chrono::milliseconds(20));
  ThrowFailure();
  return m_Unwritten == 0;
}

std::list<SlabWriter::Slab>::iterator SlabWriter::FindDownload()
{
  if (m_AwaitsDevice || m_FreeSlices.empty())
    return m_Slabs.end();
  return std::ranges::find_if(m_Slabs, [](const Slab & slab) { return slab.started < slab.slices; });
}

void SlabWriter::Work()
{
  std::unique_lock lock(m_Mutex);
  try
  {
    while (!m_Stops)
      if (const auto slab = FindDownload(); slab != m_Slabs.end())
        Download(slab, lock);
      else if (!m_Downloaded.empty())
        Write(lock);
      else
        m_HasWork.wait(lock);
  }
  catch (...)
  {
    if (!lock)
      lock.lock();
    m_Failure = m_Failure ? m_Failure : std::current_exception();
    m_Stops = true;
    m_Advanced.notify_all();
  }
}

void SlabWriter::Download(std::list<Slab>::iterator slab, std::unique_lock<std::mutex> & lock)
{
  const std::size_t index = slab->started++;
  Slice slice = std::move(m_FreeSlices.back());
  m_FreeSlices.pop_back();
  if (index == 0)
  {
    // Drivers wait by spinning, so only one thread does.
    m_AwaitsDevice = true;
    lock.unlock();
    slab->voxels.Wait();
    lock.lock();
    m_AwaitsDevice = false;
    m_HasWork.notify_all();
  }
  lock.unlock();
  float * target = m_Output.LocateSlice(slab->firstSlice + index);
  if (!slice && target == nullptr)
    slice.reset(new float[m_SliceBytes / sizeof(float)]);
  m_Timings.Measure(Stage::Downloading, [&] {
    DownloadPart(slab->voxels, index * m_SliceBytes, m_SliceBytes, slice ? slice.get() : target);
  });
  lock.lock();
  m_Downloaded.emplace_back(slab->firstSlice + index, std::move(slice));
  m_HasWork.notify_one();
  if (++slab->downloaded == slab->slices)
  {
    m_Slabs.erase(slab);
    m_Advanced.notify_all();
  }
}

void SlabWriter::Write(std::unique_lock<std::mutex> & lock)
{
  auto job = std::move(m_Downloaded.front());
  m_Downloaded.pop_front();
  lock.unlock();
  if (!m_Output.HasSlice(job.first))
    m_Timings.Measure(Stage::Writing, [&] {
      m_Output.WriteSlice(job.first, job.second ? job.second.get() : m_Output.LocateSlice(job.first));
    });
  lock.lock();
  m_FreeSlices.push_back(std::move(job.second));
  if (--m_Unwritten == 0)
    m_Advanced.notify_all();
}

} // namespace lamino
