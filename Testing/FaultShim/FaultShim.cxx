// Preloaded into the command, to watch its device memory and to plant faults at a known point.
//   SHIM_DEVICE_BYTES  Allocations past this sum fail, as beside another program.
//   SHIM_PEAK_FILE     Gets the largest sum.
//   SHIM_STOP_AFTER    The process stops, until SIGCONT, when so many slices are finished.
//   SHIM_FULL_AFTER    The disk is full from then on.
//   SHIM_THREADS       Only so many threads can start, besides those of ITK's pool and of drivers.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <map>
#include <mutex>
#include <string_view>

namespace
{

std::size_t GetSetting(const char * name)
{
  const char * text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : SIZE_MAX;
}

struct Ledger
{
  std::mutex mutex;
  /** The bytes of each buffer, and the program's handles to it. Drivers report its end too late to count. */
  std::map<cl_mem, std::pair<std::size_t, int>> buffers;
  std::size_t sum = 0;
  std::size_t peak = 0;
};

// Memory is freed as late as after main().
Ledger & GetLedger()
{
  static auto * ledger = new Ledger;
  return *ledger;
}

void CountHandles(cl_mem memory, int change)
{
  Ledger & ledger = GetLedger();
  const std::scoped_lock lock(ledger.mutex);
  const auto found = ledger.buffers.find(memory);
  if (found == ledger.buffers.end())
    return;
  found->second.second += change;
  if (found->second.second == 0)
  {
    ledger.sum -= found->second.first;
    ledger.buffers.erase(found);
  }
}

template <typename TFunction>
TFunction * FindReal(TFunction * /*own*/, const char * name)
{
  return reinterpret_cast<TFunction *>(dlsym(RTLD_NEXT, name));
}

/** Whether the nearest caller outside this file and the C++ library is the command itself. */
bool IsCalledByLamino()
{
  std::array<void *, 8> callers{};
  backtrace(callers.data(), callers.size());
  for (void * caller : callers)
    if (Dl_info place{}; dladdr(caller, &place) != 0)
      if (const std::string_view file = place.dli_fname; !file.contains("fault_shim") && !file.contains("libstdc++"))
        return file == program_invocation_name;
  return false;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void * host, cl_int * status)
{
  const auto create = FindReal(clCreateBuffer, "clCreateBuffer");
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0)
    return create(context, flags, bytes, host, status);
  Ledger & ledger = GetLedger();
  const std::scoped_lock lock(ledger.mutex);
  if (ledger.sum + bytes > GetSetting("SHIM_DEVICE_BYTES"))
  {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem memory = create(context, flags, bytes, host, status);
  ledger.buffers[memory] = { bytes, 1 };
  ledger.sum += bytes;
  if (const char * file = std::getenv("SHIM_PEAK_FILE"); file != nullptr && ledger.sum > ledger.peak)
    std::ofstream(file) << (ledger.peak = ledger.sum);
  return memory;
}

extern "C" cl_int clRetainMemObject(cl_mem memory)
{
  CountHandles(memory, 1);
  return FindReal(clRetainMemObject, "clRetainMemObject")(memory);
}

extern "C" cl_int clReleaseMemObject(cl_mem memory)
{
  CountHandles(memory, -1);
  return FindReal(clReleaseMemObject, "clReleaseMemObject")(memory);
}

extern "C" ssize_t pwrite(int file, const void * bytes, size_t count, off_t offset)
{
  static std::atomic<std::size_t> slices{ 0 };
  if (slices >= GetSetting("SHIM_FULL_AFTER"))
  {
    errno = ENOSPC;
    return -1;
  }
  const ssize_t written = FindReal(pwrite, "pwrite")(file, bytes, count, offset);
  // A slice's checksum is the only write of this size.
  if (count == sizeof(std::uint64_t) && ++slices == GetSetting("SHIM_STOP_AFTER"))
    raise(SIGSTOP);
  return written;
}

extern "C" int pthread_create(pthread_t * thread, const pthread_attr_t * attributes, void * (*run)(void *), void * data)
{
  static std::atomic<std::size_t> threads{ 0 };
  if (const std::size_t most = GetSetting("SHIM_THREADS"); most != SIZE_MAX && IsCalledByLamino() && threads++ >= most)
    return EAGAIN;
  return FindReal(pthread_create, "pthread_create")(thread, attributes, run, data);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
