#include "laminoDeviceInfo.h"

#include "laminoAddressSpace.h"
#include "laminoError.h"
#include "laminoHost.h"
#include "laminoVendorQuirks.h"

#include <fmt/core.h>
#include <itksys/SystemTools.hxx>

#include <algorithm>
#include <cstdio>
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
  info.hasFastLocalMemory = HasFastLocalMemory(info, device.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>());
  info.hasFp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  info.computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.workPerLaunch = info.computeUnits * 180000;
  // A GPU's lanes are its work-items. CPU compilers split a 16-wide vector into whatever registers they have.
  info.vectorWidth = info.isGpu ? 1 : 16;
  info.globalMemory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.maxAllocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  if (info.sharesHostMemory)
  {
    // The other half is for the host's copies.
    info.globalMemory = std::min(info.globalMemory, GetAddressRoomForImages() / 2);
    info.maxAllocation = std::min(info.maxAllocation, info.globalMemory);
  }
  info.localMemory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  info.maxWorkGroupSize = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  const auto shape = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  std::copy_n(shape.begin(), std::min(shape.size(), info.maxWorkGroupShape.size()), info.maxWorkGroupShape.begin());
  info.tunedShapes = LoadTunedShapes(info.GetLabel());
  return info;
}

// These take plain handles, because a cl::Device calls clRetainDevice(), which drivers older than 1.2 lack.
std::string GetText(cl_device_id device, cl_device_info name)
{
  std::size_t size = 0;
  clGetDeviceInfo(device, name, 0, nullptr, &size);
  std::vector<char> text(size + 1);
  clGetDeviceInfo(device, name, size, text.data(), nullptr);
  return text.data();
}

bool IsTrue(cl_device_id device, cl_device_info name)
{
  cl_bool value = CL_FALSE;
  clGetDeviceInfo(device, name, sizeof(value), &value, nullptr);
  return value != CL_FALSE;
}

/** Why a device is of no use, or empty. */
std::string FindObstacle(cl_device_id device)
{
  for (const auto & [name, format] :
       { std::pair(CL_DEVICE_VERSION, "OpenCL %d.%d"), std::pair(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C %d.%d") })
  {
    const std::string text = GetText(device, name);
    if (std::pair<int, int> version;
        std::sscanf(text.c_str(), format, &version.first, &version.second) == 2 && version < std::pair(1, 2))
      return fmt::format("it has {}, and LaminoCL needs 1.2", text.substr(0, text.find_last_not_of(' ') + 1));
  }
  if (!IsTrue(device, CL_DEVICE_AVAILABLE))
    return "it is not available";
  return IsTrue(device, CL_DEVICE_COMPILER_AVAILABLE) ? "" : "it has no compiler";
}

void AddDevicesOf(const cl::Platform & platform, DeviceSurvey & survey)
{
  const std::string name = platform.getInfo<CL_PLATFORM_NAME>();
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> devices(status == CL_SUCCESS ? count : 0);
  if (!devices.empty())
    status = clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  if (status != CL_SUCCESS)
  {
    if (status != CL_DEVICE_NOT_FOUND)
      survey.skipped.push_back(fmt::format("Skipped {}: it cannot list its devices (error {}).", name, status));
    return;
  }
  for (cl_device_id device : devices)
    if (const std::string obstacle = FindObstacle(device); obstacle.empty())
      survey.usable.push_back(Describe(platform, cl::Device(device, true)));
    else
      survey.skipped.push_back(fmt::format("Skipped {} ({}): {}.", GetText(device, CL_DEVICE_NAME), name, obstacle));
}

// Memory ranks GPUs better than compute units do, which mean something else for each vendor.
auto Rank(const DeviceInfo & info)
{
  return std::tuple(info.isGpu, !info.sharesHostMemory, info.globalMemory, info.computeUnits);
}

/** The indices of the devices that one index or part of a name stands for. */
std::vector<std::size_t> FindDevices(const std::vector<DeviceInfo> & devices,
                                     const std::string & item,
                                     const std::string & notes)
{
  // One or two digits are an index. Longer numbers are part of a name, as in "4090".
  const bool isIndex = !item.empty() && item.size() <= 2 && item.find_first_not_of("0123456789") == std::string::npos;
  const std::string part = itksys::SystemTools::LowerCase(item);
  std::vector<std::size_t> found;
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index)
  {
    const std::string label = devices[index].GetLabel();
    if (isIndex ? std::stoul(item) == index : itksys::SystemTools::LowerCase(label).contains(part))
      found.push_back(index);
    listing += fmt::format("{}{}: {}", index == 0 ? "" : "; ", index, label);
  }
  if (found.empty())
    Fail(fmt::format("No OpenCL device matches '{}'. The devices are {}.{}", item, listing, notes));
  return found;
}

} // namespace

DeviceSurvey SurveyDevices()
{
  // Drivers initialise themselves in these calls, and not all do so safely on several threads.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  DeviceSurvey survey;
  for (const auto & platform : StartDrivers())
    AddDevicesOf(platform, survey);
  return survey;
}

std::string GetDeviceChoice()
{
  return GetEnvironment("LAMINO_DEVICE");
}

std::vector<DeviceInfo> MatchDevices(const std::vector<DeviceInfo> & devices,
                                     const std::string & choice,
                                     const std::vector<std::string> & skipped)
{
  std::string notes;
  for (const std::string & sentence : skipped)
    notes += " " + sentence;
  if (GetAddressLimit())
    notes += " A GPU's driver may not start under this process's memory limit (ulimit).";
  if (devices.empty())
    Fail("No OpenCL device was found. Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU "
         "(on Debian and Ubuntu: apt install pocl-opencl-icd)." +
         notes);

  const bool takesAll = choice.empty() || choice == AllDevices;
  std::set<std::size_t> chosen;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1)
  {
    end = choice.find(',', start);
    const std::string item = choice.substr(start, end - start);
    if (item.empty() && !takesAll)
      Fail(fmt::format("The choice of devices '{}' has an empty item.", choice));
    for (const std::size_t index : FindDevices(devices, takesAll ? "" : item, notes))
      chosen.insert(index);
  }
  std::vector<DeviceInfo> matches;
  matches.reserve(chosen.size());
  for (const std::size_t index : chosen)
    matches.push_back(devices[index]);
  std::ranges::stable_sort(matches, [](const auto & a, const auto & b) { return Rank(a) > Rank(b); });
  return matches;
}

std::vector<DeviceInfo> ChooseDevices(const std::string & choice)
{
  const DeviceSurvey survey = SurveyDevices();
  return MatchDevices(survey.usable, choice.empty() ? GetDeviceChoice() : choice, survey.skipped);
}

} // namespace lamino
