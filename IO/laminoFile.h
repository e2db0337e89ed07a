#pragma once

#include <fcntl.h>

#include <cstdint>
#include <filesystem>

namespace lamino
{

/** An open file that is read and written at offsets, so that threads and processes can share it. Failures throw
 * std::system_error. */
class File
{
public:
  /** `flags` are those of open(). */
  File(const std::filesystem::path & path, int flags);
  File(const File &) = delete;
  File & operator=(const File &) = delete;
  ~File();

  /** False if the file ends before. */
  bool Read(std::uint64_t offset, void * bytes, std::size_t count) const;
  void Write(std::uint64_t offset, const void * bytes, std::size_t count) const;

  /** Claims room on the disk, if its file system can. */
  bool Reserve(std::uint64_t offset, std::size_t count) const;

  /** Write() into reserved room. On a RAM disk, threads then do not take turns. */
  void WriteReserved(std::uint64_t offset, const void * bytes, std::size_t count) const;

  /** False if another holds the file. A file system without locks always agrees. */
  bool TryLock() const;

  /** Network file systems report a failed write only here. */
  void Close();

private:
  int m_Descriptor;
};

} // namespace lamino
