#pragma once

#include "laminoKernel.h"

namespace lamino
{

ProgramSource GetSolverSource(const DeviceInfo & device);

/** Runs a kernel of Solver.cl over the floats of `first`, which is its first argument after their number. */
template <typename... TArguments>
void ForEachElement(const char * kernel, const Buffer & first, const TArguments &... arguments)
{
  const cl_ulong count = first.GetSize() / sizeof(float);
  Kernel(first.GetDevice(), GetSolverSource(first.GetDevice()->GetInfo()), kernel)
    .Run({ count }, count, first, arguments...);
}

/** An index, offset or size of three dimensions, for a kernel. */
template <typename TValues>
cl_int4 ToInts(const TValues & values)
{
  return { { ToInt(values[0]), ToInt(values[1]), ToInt(values[2]), 0 } };
}

double GetDotProduct(const Buffer & first, const Buffer & second);
double FindLargest(const Buffer & values);

Buffer MakeZeros(const Device::Pointer & device, std::size_t bytes);
Buffer MakeCopy(const Buffer & values);

} // namespace lamino
