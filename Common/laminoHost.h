#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace lamino
{

/** The machine's physical memory in bytes. */
inline std::size_t GetHostMemory()
{
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
}

/** An environment variable, or empty. */
inline std::string GetEnvironment(const char * name)
{
  const char * value = std::getenv(name);
  return value != nullptr ? value : "";
}

} // namespace lamino
