#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

namespace lamino
{

/** The machine's physical memory in bytes. */
inline std::size_t GetHostMemory()
{
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
}

/** The first write to fresh memory otherwise costs a fault per 4 KiB, which takes longer than the copy. */
inline void PreferHugePages(void * array, std::size_t bytes)
{
  constexpr std::size_t hugePage = std::size_t{ 2 } << 20U;
  const std::size_t lead = hugePage - reinterpret_cast<std::uintptr_t>(array) % hugePage;
  if (bytes >= lead + hugePage)
    madvise(static_cast<char *>(array) + lead, (bytes - lead) / hugePage * hugePage, MADV_HUGEPAGE);
}

/** An environment variable, or empty. */
inline std::string GetEnvironment(const char * name)
{
  const char * value = std::getenv(name);
  return value != nullptr ? value : "";
}

} // namespace lamino
