#pragma once

#include "laminoBuffer.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Packs a box of a host array into a new buffer. Returns once the host's bytes are no longer needed, which may be
 * before they arrive. */
Buffer Upload(const Device::Pointer & device, const void * array, const ByteBox & box);

/** Waits for the work on `buffer` and unpacks it into a box of a host array. */
void Download(const Buffer & buffer, void * array, const ByteBox & box);

/** Download() of some bytes, on the calling thread alone. */
void DownloadPart(const Buffer & buffer, std::size_t offset, std::size_t bytes, void * array);

/** Upload() for parameters such as matrices or taps, which the device's statistics do not count. */
Buffer UploadTable(const Device::Pointer & device, const void * table, std::size_t bytes);

template <typename T>
Buffer UploadTable(const Device::Pointer & device, const std::vector<T> & table)
{
  return UploadTable(device, table.data(), table.size() * sizeof(T));
}

/** Download() for counters and statistics, likewise. */
void DownloadTable(const Buffer & buffer, void * table);

template <typename T>
std::vector<T> DownloadTable(const Buffer & buffer)
{
  std::vector<T> table(buffer.GetSize() / sizeof(T));
  DownloadTable(buffer, table.data());
  return table;
}

} // namespace lamino
#pragma GCC visibility pop
