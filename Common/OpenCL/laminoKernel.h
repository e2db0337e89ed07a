#pragma once

#include "laminoBuffer.h"
#include "laminoProgramSource.h"

#include <type_traits>

#pragma GCC visibility push(default)
namespace lamino
{

/** A built kernel, and the one way to launch it. Each thread makes its own, which is cheap once the program is built.
 */
class Kernel
{
public:
  Kernel(Device::Pointer device, const ProgramSource & source, std::string name);

  /** Queues the kernel over `items` (one to three sizes) in the default work-group shape for that dimension.
   * The range is rounded up to whole work-groups, so the kernel must check its bounds. */
  template <typename... TArguments>
  void Run(const cl::NDRange & items, const TArguments &... arguments)
  {
    RunShaped(items, GetDefaultWorkGroupShape(static_cast<unsigned>(items.dimensions())), arguments...);
  }

  /** Run() with a tuned shape, which is reduced as Fit() says. */
  template <typename... TArguments>
  void RunShaped(const cl::NDRange & items, const WorkShape & shape, const TArguments &... arguments)
  {
    Launch(items, shape, { Argument(arguments)... });
  }

  /** `shape`, reduced to what the device and this kernel allow. */
  WorkShape Fit(const WorkShape & shape) const;

  /** It refers to its value. */
  struct Argument
  {
    explicit Argument(const Buffer & memory)
      : buffer(&memory)
    {}

    template <typename T>
    explicit Argument(const T & scalar)
      : value(&scalar)
      , bytes(sizeof(T))
    {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_same_v<T, bool>);
    }

    /** A struct that holds just such an array. */
    template <typename T>
    explicit Argument(const std::vector<T> & array)
      : value(array.data())
      , bytes(array.size() * sizeof(T))
    {}

    const Buffer * buffer = nullptr;
    const void * value = nullptr;
    std::size_t bytes = 0;
  };

  /** RunShaped(), for arguments that are only known at run time. */
  void Launch(const cl::NDRange & items, const WorkShape & shape, const std::vector<Argument> & arguments);

private:
  Device::Pointer m_Device;
  std::string m_Name;
  cl::Kernel m_Kernel;
  std::size_t m_MaxWorkGroupSize;
};

/** Narrows a size or offset for a kernel's `int` parameter. Throws past 2^31 - 1. */
cl_int ToInt(std::int64_t value);

inline cl_int ToInt(std::size_t value)
{
  return ToInt(static_cast<std::int64_t>(value));
}

/** Multiplies a buffer of floats in place. */
inline void Scale(const Buffer & values, double factor)
{
  const cl_ulong count = values.GetSize() / sizeof(float);
  Kernel(values.GetDevice(), ProgramSource::Library("Scale.cl"), "scale")
    .Run({ count }, values, count, static_cast<float>(factor));
}

} // namespace lamino
#pragma GCC visibility pop
