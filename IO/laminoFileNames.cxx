#include "laminoFileNames.h"

#include <fmt/core.h>
#include <itksys/SystemTools.hxx>

#include <filesystem>

namespace lamino
{

std::string GetExtension(const std::string & name)
{
  if (!name.empty() && name.back() == '/')
    return "/";
  const std::filesystem::path path = itksys::SystemTools::LowerCase(name);
  return path.extension() == ".gz" ? path.stem().extension().string() + ".gz" : path.extension().string();
}

std::string GetSliceName(std::size_t index, std::size_t count)
{
  return fmt::format("slice_{:0{}}.tif", index, std::max<std::size_t>(5, std::to_string(count - 1).size()));
}

} // namespace lamino
