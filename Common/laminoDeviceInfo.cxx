#include "laminoDeviceInfo.h"

#include "laminoError.h"
#include "laminoHost.h"
#include "laminoVendorQuirks.h"

#include <fmt/core.h>
#include <itksys/SystemTools.hxx>

#include <algorithm>
#include <mutex>
#include <set>

namespace lamino
{
namespace
{

DeviceInfo Describe(const cl::Platform & platform, const cl::Device & device)
{
  DeviceInfo info;
  info.handle = device;
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.driver = device.getInfo<CL_DRIVER_VERSION>() + ", " + platform.getInfo<CL_PLATFORM_VERSION>();
  info.vendorId = device.getInfo<CL_DEVICE_VENDOR_ID>();
  info.isGpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  info.sharesHostMemory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0;
  info.hasFastLocalMemory = device.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>() == CL_LOCAL;
  info.hasFp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  info.computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.workPerLaunch = info.computeUnits * 180000;
  // A GPU's lanes are its work-items. CPU compilers split a 16-wide vector into whatever registers they have.
  info.vectorWidth = info.isGpu ? 1 : 16;
  info.globalMemory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.maxAllocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.localMemory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  info.maxWorkGroupSize = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  const auto shape = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  std::copy_n(shape.begin(), std::min(shape.size(), info.maxWorkGroupShape.size()), info.maxWorkGroupShape.begin());
  info.tunedShapes = LoadTunedShapes(info.GetLabel());
  return info;
}

bool IsUsable(const cl::Device & device)
{
  cl_bool available = CL_FALSE;
  cl_bool compiles = CL_FALSE;
  device.getInfo(CL_DEVICE_AVAILABLE, &available);
  device.getInfo(CL_DEVICE_COMPILER_AVAILABLE, &compiles);
  return available != CL_FALSE && compiles != CL_FALSE;
}

// Memory ranks GPUs better than compute units do, which mean something else for each vendor.
auto Rank(const DeviceInfo & info)
{
  return std::tuple(info.isGpu, !info.sharesHostMemory, info.globalMemory, info.computeUnits);
}

/** The indices of the devices that one index or part of a name stands for. */
std::vector<std::size_t> FindDevices(const std::vector<DeviceInfo> & devices, const std::string & item)
{
  // One or two digits are an index. Longer numbers are part of a name, as in "4090".
  const bool isIndex = !item.empty() && item.size() <= 2 && item.find_first_not_of("0123456789") == std::string::npos;
  const std::string part = itksys::SystemTools::LowerCase(item);
  std::vector<std::size_t> found;
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index)
  {
    const std::string label = devices[index].GetLabel();
    if (isIndex ? std::stoul(item) == index : itksys::SystemTools::LowerCase(label).find(part) != std::string::npos)
      found.push_back(index);
    listing += fmt::format("{}{}: {}", index == 0 ? "" : "; ", index, label);
  }
  if (found.empty())
    Fail(fmt::format("No OpenCL device matches '{}'. The devices are {}.", item, listing));
  return found;
}

} // namespace

std::vector<DeviceInfo> ListDevices()
{
  // Drivers initialise themselves in these calls, and not all do so safely on several threads.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);

  // A failed query leaves its list empty, which skips a broken platform.
  std::vector<DeviceInfo> found;
  for (const auto & platform : StartDrivers())
  {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const auto & device : devices)
      if (IsUsable(device))
        found.push_back(Describe(platform, device));
  }
  return found;
}

std::string GetDeviceChoice()
{
  return GetEnvironment("LAMINO_DEVICE");
}

std::vector<DeviceInfo> MatchDevices(const std::vector<DeviceInfo> & devices, const std::string & choice)
{
  if (devices.empty())
    Fail("No OpenCL device was found. Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU "
         "(on Debian and Ubuntu: apt install pocl-opencl-icd).");

  const bool takesAll = choice.empty() || choice == AllDevices;
  std::set<std::size_t> chosen;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1)
  {
    end = choice.find(',', start);
    const std::string item = choice.substr(start, end - start);
    if (item.empty() && !takesAll)
      Fail(fmt::format("The choice of devices '{}' has an empty item.", choice));
    for (const std::size_t index : FindDevices(devices, takesAll ? "" : item))
      chosen.insert(index);
  }
  std::vector<DeviceInfo> matches;
  matches.reserve(chosen.size());
  for (const std::size_t index : chosen)
    matches.push_back(devices[index]);
  std::stable_sort(matches.begin(), matches.end(), [](const auto & a, const auto & b) { return Rank(a) > Rank(b); });
  return matches;
}

} // namespace lamino
