// An OpenCL driver whose platform loads, and then fails to list its devices. With BROKEN_DRIVER_IS_OLD set, it lists a
// GPU with OpenCL 1.1 instead, and lacks the functions that came later.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace
{

cl_icd_dispatch functions{};
/** A handle points to such a pointer. */
cl_icd_dispatch * object = &functions;

cl_int Answer(const void * answer, size_t bytes, size_t size, void * value, size_t * needed)
{
  if (needed != nullptr)
    *needed = bytes;
  if (value != nullptr && size >= bytes)
    std::memcpy(value, answer, bytes);
  return CL_SUCCESS;
}

template <typename THandle>
cl_int ListOne(cl_uint capacity, THandle * handles, cl_uint * count)
{
  if (count != nullptr)
    *count = 1;
  if (capacity > 0)
    handles[0] = reinterpret_cast<THandle>(&object);
  return CL_SUCCESS;
}

cl_int GetPlatformInfo(cl_platform_id /*platform*/, cl_platform_info name, size_t size, void * value, size_t * needed)
{
  const char * text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 Broken";
  return Answer(text, std::strlen(text) + 1, size, value, needed);
}

cl_int GetDeviceInfo(cl_device_id /*device*/, cl_device_info name, size_t size, void * value, size_t * needed)
{
  if (const cl_bool yes = CL_TRUE; name == CL_DEVICE_AVAILABLE || name == CL_DEVICE_COMPILER_AVAILABLE)
    return Answer(&yes, sizeof(yes), size, value, needed);
  if (const cl_device_type type = CL_DEVICE_TYPE_GPU; name == CL_DEVICE_TYPE)
    return Answer(&type, sizeof(type), size, value, needed);
  const char * text = name == CL_DEVICE_VERSION ? "OpenCL 1.1 Mesa" : "Old GPU";
  return Answer(text, std::strlen(text) + 1, size, value, needed);
}

cl_int GetDevices(
  cl_platform_id /*platform*/, cl_device_type /*type*/, cl_uint capacity, cl_device_id * devices, cl_uint * count)
{
  return std::getenv("BROKEN_DRIVER_IS_OLD") != nullptr ? ListOne(capacity, devices, count) : CL_OUT_OF_HOST_MEMORY;
}

cl_int GetPlatforms(cl_uint capacity, cl_platform_id * platforms, cl_uint * count)
{
  functions.clGetPlatformInfo = GetPlatformInfo;
  functions.clGetDeviceIDs = GetDevices;
  functions.clGetDeviceInfo = GetDeviceInfo;
  return ListOne(capacity, platforms, count);
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): the loader's name
extern "C" void * clGetExtensionFunctionAddress(const char * name)
{
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void *>(GetPlatforms);
  return std::string_view(name) == "clGetPlatformInfo" ? reinterpret_cast<void *>(GetPlatformInfo) : nullptr;
}
