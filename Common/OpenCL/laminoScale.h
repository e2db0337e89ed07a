#pragma once

#include "laminoKernel.h"

namespace lamino
{

/** Multiplies a buffer of floats in place. */
inline void Scale(const Buffer & values, double factor)
{
  const cl_ulong count = values.GetSize() / sizeof(float);
  Kernel(values.GetDevice(), ProgramSource::Library("Scale.cl"), "scale")
    .Run({ count }, values, count, static_cast<float>(factor));
}

} // namespace lamino
