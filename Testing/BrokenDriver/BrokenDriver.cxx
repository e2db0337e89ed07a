// An OpenCL driver whose platform loads, and then fails to list its devices.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <cstring>
#include <string_view>

namespace
{

cl_int GetPlatformInfo(cl_platform_id /*platform*/, cl_platform_info name, size_t size, void * value, size_t * needed)
{
  const std::string_view text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 Broken";
  if (needed != nullptr)
    *needed = text.size() + 1;
  if (value != nullptr && size > text.size())
    std::memcpy(value, text.data(), text.size() + 1);
  return CL_SUCCESS;
}

cl_int GetPlatforms(cl_uint capacity, cl_platform_id * platforms, cl_uint * count)
{
  static cl_icd_dispatch functions{};
  functions.clGetPlatformInfo = GetPlatformInfo;
  functions.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *) -> cl_int {
    return CL_OUT_OF_HOST_MEMORY;
  };
  static cl_icd_dispatch * platform = &functions;
  if (count != nullptr)
    *count = 1;
  if (capacity > 0)
    platforms[0] = reinterpret_cast<cl_platform_id>(&platform);
  return CL_SUCCESS;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): the loader's name
extern "C" void * clGetExtensionFunctionAddress(const char * name)
{
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void *>(GetPlatforms);
  return std::string_view(name) == "clGetPlatformInfo" ? reinterpret_cast<void *>(GetPlatformInfo) : nullptr;
}
