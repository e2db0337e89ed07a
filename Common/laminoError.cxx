#include "laminoError.h"

#include <fmt/core.h>

#include <array>

namespace lamino
{

void Fail(const std::string & message, std::source_location where)
{
  throw itk::ExceptionObject(where.file_name(), where.line(), message.c_str(), "LaminoCL");
}

std::string FormatBytes(double bytes)
{
  static constexpr std::array units{ "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, units[unit]);
}

} // namespace lamino
