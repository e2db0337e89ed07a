#include "laminoVendorQuirks.h"

#include "laminoAddressSpace.h"
#include "laminoBinaryCache.h"
#include "laminoHost.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace lamino
{
namespace
{

constexpr cl_uint NvidiaVendorId = 0x10DE;

/** A private temporary folder that PoCL compiles in, removed when the program ends. */
class TemporaryPoclCache
{
public:
  TemporaryPoclCache()
  {
    std::error_code ignored;
    std::string pattern = std::filesystem::temp_directory_path(ignored) / "laminocl-XXXXXX";
    if (mkdtemp(pattern.data()) != nullptr)
    {
      m_Folder = pattern;
      setenv("POCL_CACHE_DIR", m_Folder.c_str(), 0);
    }
  }
  TemporaryPoclCache(const TemporaryPoclCache &) = delete;
  TemporaryPoclCache & operator=(const TemporaryPoclCache &) = delete;
  ~TemporaryPoclCache()
  {
    std::error_code ignored;
    std::filesystem::remove_all(m_Folder, ignored);
  }

private:
  std::filesystem::path m_Folder;
};

void PreparePocl()
{
  // PoCL offers no device, or cannot compile, when its cache in the home folder is not writable.
  const auto userCache = GetUserCacheFolder();
  if (std::getenv("POCL_CACHE_DIR") != nullptr || userCache.empty())
    return;
  const auto poclCache = userCache / "pocl";
  std::error_code ignored;
  std::filesystem::create_directories(poclCache, ignored);
  if (access(poclCache.c_str(), W_OK) != 0)
  {
    static const TemporaryPoclCache replacement;
  }
}

} // namespace

std::vector<cl::Platform> StartDrivers()
{
  MakeAddressRoomForDrivers();
  PreparePocl();
  // Khronos's loader cuts this list at its first colon, which would hide the other drivers from child processes.
  const std::string drivers = GetEnvironment("OCL_ICD_FILENAMES");
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  if (drivers != GetEnvironment("OCL_ICD_FILENAMES"))
    setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
  return platforms;
}

bool HasFastLocalMemory(const DeviceInfo & device, cl_device_local_mem_type reported)
{
  // Rusticl reports CL_GLOBAL for every device.
  return reported == CL_LOCAL || (device.isGpu && device.platform == "rusticl");
}

std::vector<unsigned char> ExportBinary(const cl::Program & program)
{
  // PoCL measures a binary in a scratch array of this size, and does not check that it got one.
  if (!HasAddressRoom(std::size_t{ 256 } << 20U))
    return {};
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  return binaries.empty() ? std::vector<unsigned char>() : binaries.front();
}

bool TakesCommandsFromThreads(const DeviceInfo & device)
{
  // PoCL's single-threaded driver, under its old and new names, runs each command within the call that queues it.
  return !device.name.starts_with("basic-") && !device.name.starts_with("cpu-minimal-");
}

std::string GetBuildOptions(const DeviceInfo & device, std::size_t maxRegisters)
{
  // Several drivers print the number of warnings on the program's own stderr.
  const std::string extra = GetEnvironment("LAMINO_BUILD_OPTIONS");
  std::string options = "-cl-std=CL1.2 " + (extra.empty() ? "-w" : extra);
  // Left alone, NVIDIA's compiler spends registers until only one work-group fits on a multiprocessor.
  // It ignores this option for a kernel with reqd_work_group_size.
  if (maxRegisters != 0 && device.vendorId == NvidiaVendorId && device.platform == "NVIDIA CUDA")
    options += fmt::format(" -cl-nv-maxrregcount={}", maxRegisters);
  return options;
}

} // namespace lamino
