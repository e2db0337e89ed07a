#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#  define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#  define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>

#include <string_view>

#pragma GCC visibility push(default)
namespace lamino
{

/** Throws unless `status` is CL_SUCCESS. `action` completes the sentence "OpenCL could not ...". */
void CheckOpenCL(cl_int status, std::string_view action);

/** Waits for a command and throws if it failed. An empty event counts as done. */
void WaitFor(const cl::Event & event);

bool IsPending(const cl::Event & event);

} // namespace lamino
#pragma GCC visibility pop
