#pragma once

#include <cstring>

namespace lamino
{

/** Copies `count` values of so many `bytes`, as between one channel and interleaved ones. Strides are in bytes. */
inline void CopyStrided(const char * source,
                        std::size_t sourceStride,
                        char * target,
                        std::size_t targetStride,
                        std::size_t count,
                        std::size_t bytes)
{
  for (std::size_t index = 0; index < count; ++index)
    std::memcpy(target + index * targetStride, source + index * sourceStride, bytes);
}

} // namespace lamino
