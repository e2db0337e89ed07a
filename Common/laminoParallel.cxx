#include "laminoParallel.h"

#include "laminoError.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

namespace lamino
{

std::future<void> StartThread(const std::function<void()> & work)
try
{
  return std::async(std::launch::async, work);
}
catch (const std::system_error &)
{
  Fail("A thread could not start. Raise the limit on threads (ulimit -u) or on memory (ulimit -v).");
}

std::size_t CountCores()
{
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                          : std::max(std::thread::hardware_concurrency(), 1U);
}

void ParallelFor(std::size_t count, const std::function<void(std::size_t)> & work, std::size_t maxThreads)
{
  std::atomic<std::size_t> next{ 0 };
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failedIndex = count;
  const auto run = [&] {
    for (std::size_t index = next++; index < count; index = next++)
      try
      {
        work(index);
      }
      catch (...)
      {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failedIndex)
        {
          failure = std::current_exception();
          failedIndex = index;
        }
      }
  };
  {
    std::vector<std::future<void>> helpers;
    const std::size_t threads = count > 1 ? std::min({ count, maxThreads, CountCores() }) : 1;
    for (std::size_t thread = 1; thread < threads; ++thread)
      helpers.push_back(std::async(OnThreadIfPossible, run));
    run();
  }
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace lamino
