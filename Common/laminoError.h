#pragma once

#include <itkMacro.h>

#include <source_location>
#include <string>

#pragma GCC visibility push(default)
namespace lamino
{

/** Throws an itk::ExceptionObject whose description is `message`. */
[[noreturn]] void Fail(const std::string & message, std::source_location where = std::source_location::current());

/** A file cannot be read or written. */
class FileError : public itk::ExceptionObject
{
public:
  explicit FileError(const std::string & message, int cause = 0)
    : ExceptionObject(__FILE__, __LINE__, message.c_str(), "LaminoCL")
    , code(cause)
  {}

  /** As in errno, or 0. */
  int code;
};

/** A job needs more memory than the host, the device or its budget has. */
class OutOfMemory : public itk::ExceptionObject
{
public:
  explicit OutOfMemory(const std::string & message)
    : ExceptionObject(__FILE__, __LINE__, message.c_str(), "LaminoCL")
  {}
};

/** A device has no room for an allocation. Smaller ones may succeed. */
class OutOfDeviceMemory : public OutOfMemory
{
public:
  using OutOfMemory::OutOfMemory;
};

/** A size for messages, such as "1.5 GiB". */
std::string FormatBytes(double bytes);

} // namespace lamino
#pragma GCC visibility pop
