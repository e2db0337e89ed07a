#pragma once

#include <functional>

#pragma GCC visibility push(default)
namespace lamino
{

/** Gets the finished fraction of a job now and then. It may throw to stop the job, which then leaves no output. */
using ProgressCallback = std::function<void(double)>;

} // namespace lamino
#pragma GCC visibility pop
