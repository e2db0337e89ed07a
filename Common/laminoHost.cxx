#include "laminoHost.h"

#include "laminoAddressSpace.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>

namespace lamino
{

std::size_t GetHostMemory()
{
  auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
  // A line is "id:controllers:path", without controllers in version 2. Each group above this one has its own limit.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);)
  {
    std::filesystem::path folder = "/sys/fs/cgroup/" + controllers;
    for (const auto & step : std::filesystem::path(path))
    {
      folder /= step.relative_path();
      if (std::size_t limit = 0;
          std::ifstream(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes")) >> limit)
        memory = std::min(memory, limit);
    }
  }
  return std::min(memory, GetAddressLimit().value_or(memory));
}

std::size_t GetAvailableHostMemory()
{
  const std::size_t most = std::min(GetHostMemory(), GetAddressRoomForImages());
  std::ifstream table("/proc/meminfo");
  for (std::string key, value; table >> key && std::getline(table, value);)
    if (key == "MemAvailable:")
      return std::min(most, std::stoul(value) * 1024);
  return most;
}

void PreferHugePages(void * array, std::size_t bytes)
{
  constexpr std::size_t hugePage = std::size_t{ 2 } << 20U;
  const std::size_t lead = hugePage - reinterpret_cast<std::uintptr_t>(array) % hugePage;
  if (bytes >= lead + hugePage)
    madvise(static_cast<char *>(array) + lead, (bytes - lead) / hugePage * hugePage, MADV_HUGEPAGE);
}

std::string GetEnvironment(const char * name)
{
  const char * value = std::getenv(name);
  return value != nullptr ? value : "";
}

} // namespace lamino
