// All that GCC 16's code needs of libstdc++ beyond that of GCC 12. With it, the Debian package and a wheel run on
// Debian 12's own runtime, and beside Python packages that load an older one first.
#include <cxxabi.h>
#include <ios>
#include <string>

// NOLINTBEGIN(readability-identifier-naming, bugprone-std-namespace-modification)
extern "C" [[noreturn]] void __cxa_call_terminate(void * exception) noexcept
{
  if (exception != nullptr)
    abi::__cxa_begin_catch(exception);
  std::terminate();
}

template void std::string::_M_replace_cold(char *, std::size_t, const char *, std::size_t, std::size_t);

namespace std
{
/** <iostream> names it, to ask for a runtime that sets up the standard streams by itself. */
void ios_base_library_init() {}
} // namespace std
// NOLINTEND(readability-identifier-naming, bugprone-std-namespace-modification)

[[gnu::init_priority(101)]] static const std::ios_base::Init StandardStreams;
