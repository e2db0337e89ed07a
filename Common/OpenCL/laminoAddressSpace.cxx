#include "laminoAddressSpace.h"

#include "laminoError.h"
#include "laminoParallel.h"

#include <fmt/core.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <thread>

namespace lamino
{
namespace
{

// As measured with PoCL and LLVM, rounded up.
constexpr std::size_t Mebibyte = 1U << 20U;
constexpr std::size_t DriverLibraries = 256 * Mebibyte;
constexpr std::size_t PerDriverThread = 20 * Mebibyte;
/** What a compiler takes with its first programs, and keeps. */
constexpr std::size_t CompilerHeap = 192 * Mebibyte;
constexpr std::size_t PerCompilation = 128 * Mebibyte;

std::atomic<bool> driversAreStarted{ false };

struct Limit
{
  std::size_t bytes;
  std::size_t used;
  char option;

  /** Negative where it falls short. */
  double GetRoomAfter(std::size_t more) const { return static_cast<double>(bytes) - static_cast<double>(used + more); }
};

std::optional<Limit> ReadLimit(int resource, std::string_view usage, char option)
{
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return std::nullopt;
  std::size_t used = 0;
  std::ifstream status("/proc/self/status");
  for (std::string key, value; status >> key && std::getline(status, value);)
    if (key == usage)
      used = std::stoul(value) * 1024;
  return Limit{ limit.rlim_cur, used, option };
}

/** The one that leaves less, once the drivers' code is loaded. */
std::optional<Limit> FindLimit()
{
  auto all = ReadLimit(RLIMIT_AS, "VmSize:", 'v');
  if (all && !driversAreStarted)
    all->used += DriverLibraries;
  const auto data = ReadLimit(RLIMIT_DATA, "VmData:", 'd');
  return !all || (data && data->GetRoomAfter(0) < all->GetRoomAfter(0)) ? data : all;
}

/** Each thread would otherwise reserve 64 MiB for a heap of its own, so this runs before any starts. */
[[gnu::constructor]] void ShareOneHeapUnderLimit()
{
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, 1);
}

std::size_t GetStackSize()
{
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

/** What the drivers will take besides their code. */
std::size_t EstimateDriversToCome()
{
  // A CPU's driver starts a thread for each of the machine's cores.
  const std::size_t threads = driversAreStarted ? 0 : std::thread::hardware_concurrency();
  return threads * (GetStackSize() + PerDriverThread) + CompilerHeap;
}

} // namespace

std::optional<std::size_t> GetAddressLimit()
{
  const auto limit = FindLimit();
  return limit ? std::optional(limit->bytes) : std::nullopt;
}

std::size_t GetAddressRoomForImages()
{
  const auto limit = FindLimit();
  if (!limit)
    return SIZE_MAX;
  const std::size_t room =
    limit->bytes - std::min(limit->bytes, limit->used + EstimateDriversToCome() + PerCompilation);
  // Readers and writers each have up to a thread per core, and make do with fewer.
  return room - std::min(room / 2, 2 * CountCores() * GetStackSize());
}

bool HasAddressRoom(std::size_t bytes)
{
  const auto limit = FindLimit();
  return !limit || limit->GetRoomAfter(bytes + PerCompilation) >= 0;
}

void RequireAddressRoom(std::size_t bytes, std::string_view purpose)
{
  const auto limit = FindLimit();
  if (const double lack = limit ? -limit->GetRoomAfter(bytes + PerCompilation) : 0; lack > 0)
    throw OutOfDeviceMemory(
      fmt::format("The memory limit of {} (ulimit -{}) is too low for {}. Raise it by {} or more.",
                  FormatBytes(static_cast<double>(limit->bytes)), limit->option, purpose, FormatBytes(lack)));
}

void MakeAddressRoomForDrivers()
{
  if (driversAreStarted)
    return;
  constexpr std::size_t leastForImages = 32 * Mebibyte;
  RequireAddressRoom(EstimateDriversToCome() + leastForImages, "OpenCL's drivers");
  driversAreStarted = true;
}

} // namespace lamino
