#pragma once

#include <cstddef>
#include <string>

namespace lamino
{

/** The bytes of memory that this process can have: the machine's, or less under the limit of a batch system, a
 * container or `ulimit`. */
std::size_t GetHostMemory();

/** The same, less what other programs hold, and under `ulimit` what this one and its drivers take. */
std::size_t GetAvailableHostMemory();

/** The first write to fresh memory otherwise costs a fault per 4 KiB, which takes longer than the copy. */
void PreferHugePages(void * array, std::size_t bytes);

/** An environment variable, or empty. */
std::string GetEnvironment(const char * name);

} // namespace lamino
