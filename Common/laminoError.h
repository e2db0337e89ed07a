#pragma once

#include <string>

namespace lamino
{

/** Throws an itk::ExceptionObject whose description is `message`. */
[[noreturn]] void Fail(const std::string & message,
                       const char * file = __builtin_FILE(),
                       unsigned line = __builtin_LINE());

/** A size for messages, such as "1.5 GiB". */
std::string FormatBytes(double bytes);

} // namespace lamino
