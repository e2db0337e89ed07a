#pragma once

#include "laminoDevice.h"

#include <functional>

#pragma GCC visibility push(default)
namespace lamino
{

struct CheckResult
{
  bool Passed() const { return error <= tolerance; }

  std::string family;
  /** Relative. It is NaN after a failure. */
  double error;
  double tolerance;
  /** Why the family could not run, such as a compiler's log. */
  std::string failure;
};

/** Runs each family of kernels on a small case, and compares it with the host's result. True if all passed. */
bool CheckDevice(const Device::Pointer & device, const std::function<void(const CheckResult &)> & report);

} // namespace lamino
#pragma GCC visibility pop
