#pragma once

#include <itkMacro.h>

#include <string>

#pragma GCC visibility push(default)
namespace lamino
{

/** Throws an itk::ExceptionObject whose description is `message`. */
[[noreturn]] void Fail(const std::string & message,
                       const char * file = __builtin_FILE(),
                       unsigned line = __builtin_LINE());

/** A device has no room for an allocation. Smaller ones may succeed. */
class OutOfDeviceMemory : public itk::ExceptionObject
{
public:
  explicit OutOfDeviceMemory(const std::string & message)
    : ExceptionObject(__FILE__, __LINE__, message.c_str(), "LaminoCL")
  {}
};

/** A size for messages, such as "1.5 GiB". */
std::string FormatBytes(double bytes);

} // namespace lamino
#pragma GCC visibility pop
