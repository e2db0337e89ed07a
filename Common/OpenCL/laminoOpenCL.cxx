#include "laminoOpenCL.h"

#include "laminoError.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

const char * Explain(cl_int status)
{
  switch (status)
  {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is busy or unavailable";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_INVALID_KERNEL_NAME:
      return "the program has no such kernel";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_KERNEL_ARGS:
      return "the arguments do not match the kernel's parameters";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the work-group shape is not allowed";
    default:
      return "the driver refused";
  }
}

} // namespace

void CheckOpenCL(cl_int status, std::string_view action)
{
  if (status == CL_SUCCESS)
    return;
  const std::string message = fmt::format("OpenCL could not {}: {} (error {}).", action, Explain(status), status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
    throw OutOfDeviceMemory(message);
  Fail(message);
}

void WaitFor(const cl::Event & event)
{
  if (event() != nullptr)
    CheckOpenCL(event.wait(), "finish its work");
}

bool IsPending(const cl::Event & event)
{
  return event() != nullptr && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
}

} // namespace lamino
