#pragma once

#include <cstddef>
#include <functional>
#include <future>

namespace lamino
{

/** For std::async(). Where a limit allows no more threads, the work is left to whoever waits for it. */
constexpr std::launch OnThreadIfPossible = std::launch::async | std::launch::deferred;

/** For work that must run beside the caller. Throws with advice if no thread can start. */
std::future<void> StartThread(const std::function<void()> & work);

/** The cores that this process may run on. */
std::size_t CountCores();

/** Calls `work` with each index below `count`, on all cores or `maxThreads` of them. It stops at a failure, and throws
 * that of the lowest index. The threads are not ITK's, whose pool may be the caller. */
void ParallelFor(std::size_t count, const std::function<void(std::size_t)> & work, std::size_t maxThreads = ~0U);

} // namespace lamino
