#include "laminoFile.h"

#include <linux/magic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>
#include <system_error>
#include <utility>

namespace lamino
{
namespace
{

template <typename TResult>
TResult Check(TResult result)
{
  if (result < 0)
    throw std::system_error(errno, std::generic_category());
  return result;
}

} // namespace

File::File(const std::filesystem::path & path, int flags)
  : m_Descriptor(Check(open(path.c_str(), flags | O_CLOEXEC, 0666)))
{}

File::~File()
{
  if (m_Descriptor >= 0)
    close(m_Descriptor);
}

bool File::Read(std::uint64_t offset, void * bytes, std::size_t count) const
{
  for (std::size_t done = 0, step = 0; done < count; done += step)
  {
    step =
      Check(TEMP_FAILURE_RETRY(pread(m_Descriptor, static_cast<char *>(bytes) + done, count - done, offset + done)));
    if (step == 0)
      return false;
  }
  return true;
}

void File::Write(std::uint64_t offset, const void * bytes, std::size_t count) const
{
  for (std::size_t done = 0; done < count;)
    done += Check(
      TEMP_FAILURE_RETRY(pwrite(m_Descriptor, static_cast<const char *>(bytes) + done, count - done, offset + done)));
}

bool File::Reserve(std::uint64_t offset, std::size_t count) const
{
  return fallocate(m_Descriptor, 0, static_cast<off_t>(offset), static_cast<off_t>(count)) == 0;
}

void File::WriteReserved(std::uint64_t offset, const void * bytes, std::size_t count) const
{
  // A disk can fail under a mapping, which would end the program. Reserved memory cannot.
  struct statfs system{};
  Check(fstatfs(m_Descriptor, &system));
  if (system.f_type != TMPFS_MAGIC)
    return Write(offset, bytes, count);
  // Mapped pages count as the process's own, so only a few are at a time.
  constexpr std::size_t maxBytes = 2U << 20U;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
  for (std::size_t done = 0, step = 0; done < count; done += step)
  {
    const std::size_t lead = (offset + done) % page;
    step = std::min(maxBytes - lead, count - done);
    void * mapped = mmap(nullptr, lead + step, PROT_READ | PROT_WRITE, MAP_SHARED, m_Descriptor,
                         static_cast<off_t>(offset + done - lead));
    Check(mapped == MAP_FAILED ? -1 : 0);
    std::memcpy(static_cast<char *>(mapped) + lead, static_cast<const char *>(bytes) + done, step);
    munmap(mapped, lead + step);
  }
}

bool File::TryLock() const
{
  return flock(m_Descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

void File::Close()
{
  Check(close(std::exchange(m_Descriptor, -1)));
}

} // namespace lamino
