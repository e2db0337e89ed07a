#include "laminoTransfer.h"

#include "laminoArithmetic.h"
#include "laminoHost.h"
#include "laminoParallel.h"
#include "laminoStagingPool.h"

#include <algorithm>
#include <cstring>

namespace lamino
{
namespace
{

/** Calls copy(offset in the array, offset in the chunk, length) for each contiguous run of a chunk of the packed box.
 */
template <typename TCopy>
void ForEachRun(const ByteBox & box, std::size_t chunkStart, std::size_t chunkBytes, const TCopy & copy)
{
  std::size_t runBytes = box.size[0];
  for (std::size_t axis = 1; axis < 3 && box.size[axis - 1] == box.arraySize[axis - 1]; ++axis)
    runBytes *= box.size[axis];
  for (std::size_t done = 0; done < chunkBytes;)
  {
    const std::size_t at = chunkStart + done;
    const std::size_t x = box.start[0] + at % box.size[0];
    const std::size_t y = box.start[1] + at / box.size[0] % box.size[1];
    const std::size_t z = box.start[2] + at / box.size[0] / box.size[1];
    const std::size_t length = std::min(runBytes - at % runBytes, chunkBytes - done);
    copy((z * box.arraySize[1] + y) * box.arraySize[0] + x, done, length);
    done += length;
  }
}

/** One core cannot keep up with the bus, so several threads share a transfer. */
constexpr std::size_t TransferThreads = StagingPool::MaxSlots * 3 / 4;

/** Calls move(pinned memory, start, bytes) for each chunk of `bytes`. */
template <typename TMove>
void ForEachChunk(Device & device, std::size_t bytes, std::size_t threads, const TMove & move)
{
  StagingPool & pool = device.GetStagingPool();
  const auto moveChunk = [&](std::size_t chunk) {
    const std::size_t start = chunk * pool.GetSlotBytes();
    pool.Lend([&](char * pinned) { return move(pinned, start, std::min(pool.GetSlotBytes(), bytes - start)); });
  };
  ParallelFor(DivideRoundingUp(bytes, pool.GetSlotBytes()), moveChunk, threads);
}

Buffer UploadBox(const Device::Pointer & device, const void * array, const ByteBox & box)
{
  Buffer buffer(device, box.GetBytes());
  const cl::CommandQueue & queue = device->GetUploadQueue();
  const auto write = [&](const char * pinned, std::size_t start, std::size_t bytes) {
    return Buffer::Enqueue(queue, { &buffer }, "upload an image", [&](const auto * after, cl::Event * done) {
      return queue.enqueueWriteBuffer(buffer.GetMemory(), CL_FALSE, start, bytes, pinned, after, done);
    });
  };
  if (box.HasWholeSlices() && device->GetStagingPool().IsPinned(array))
  {
    WaitFor(write(static_cast<const char *>(array) + box.start[2] * box.size[0] * box.size[1], 0, box.GetBytes()));
    return buffer;
  }
  ForEachChunk(*device, box.GetBytes(), TransferThreads, [&](char * pinned, std::size_t start, std::size_t bytes) {
    ForEachRun(box, start, bytes, [&](std::size_t inArray, std::size_t inChunk, std::size_t length) {
      std::memcpy(pinned + inChunk, static_cast<const char *>(array) + inArray, length);
    });
    return write(pinned, start, bytes);
  });
  return buffer;
}

void DownloadBox(const Buffer & buffer, std::size_t offset, void * array, const ByteBox & box, std::size_t threads)
{
  PreferHugePages(array, box.arraySize[0] * box.arraySize[1] * box.arraySize[2]);
  // Waiting here keeps the queue and the staging memory free for other threads meanwhile.
  buffer.Wait();
  const cl::CommandQueue & queue = buffer.GetDevice()->GetDownloadQueue();
  ForEachChunk(*buffer.GetDevice(), box.GetBytes(), threads, [&](char * pinned, std::size_t start, std::size_t bytes) {
    const auto turn = buffer.GetDevice()->TakeTurn();
    cl::Event done;
    CheckOpenCL(queue.enqueueReadBuffer(buffer.GetMemory(), CL_FALSE, offset + start, bytes, pinned, nullptr, &done),
                "download an image");
    WaitFor(done);
    ForEachRun(box, start, bytes, [&](std::size_t inArray, std::size_t inChunk, std::size_t length) {
      std::memcpy(static_cast<char *>(array) + inArray, pinned + inChunk, length);
    });
    return cl::Event();
  });
}

} // namespace

Buffer Upload(const Device::Pointer & device, const void * array, const ByteBox & box)
{
  ++device->GetStatistics().uploads;
  return UploadBox(device, array, box);
}

Buffer UploadTable(const Device::Pointer & device, const void * table, std::size_t bytes)
{
  return UploadBox(device, table, ByteBox::Whole(bytes));
}

void Download(const Buffer & buffer, void * array, const ByteBox & box)
{
  ++buffer.GetDevice()->GetStatistics().downloads;
  DownloadBox(buffer, 0, array, box, TransferThreads);
}

void DownloadPart(const Buffer & buffer, std::size_t offset, std::size_t bytes, void * array)
{
  DownloadBox(buffer, offset, array, ByteBox::Whole(bytes), 1);
}

void DownloadTable(const Buffer & buffer, void * table)
{
  DownloadBox(buffer, 0, table, ByteBox::Whole(buffer.GetSize()), TransferThreads);
}

} // namespace lamino
