#pragma once

#include <cstddef>
#include <functional>

namespace lamino
{

/** The cores that this process may run on. */
std::size_t CountCores();

/** Calls `work` with each index below `count`, on all cores or `maxThreads` of them. It stops at a failure, and throws
 * that of the lowest index. The threads are not ITK's, whose pool may be the caller. */
void ParallelFor(std::size_t count, const std::function<void(std::size_t)> & work, std::size_t maxThreads = ~0U);

} // namespace lamino
