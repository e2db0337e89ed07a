#include "laminoFileNames.h"

#include "laminoError.h"

#include <fmt/core.h>
#include <itksys/SystemTools.hxx>

namespace lamino
{

std::string GetExtension(const std::string & name)
{
  if (!name.empty() && name.back() == '/')
    return "/";
  const std::filesystem::path path = itksys::SystemTools::LowerCase(name);
  const std::string last = path.extension();
  const std::string before = path.stem().extension();
  return last == ".gz" || (before == ".ome" && (last == ".tif" || last == ".tiff")) ? before + last : last;
}

std::string GetSliceName(std::size_t index, std::size_t count)
{
  return fmt::format("slice_{:0{}}.tif", index, std::max<std::size_t>(5, std::to_string(count - 1).size()));
}

void VerifyNotAnInput(const std::string & output, const std::vector<std::filesystem::path> & inputs)
{
  std::error_code ignored;
  for (const auto & input : inputs)
    if (std::filesystem::equivalent(input, output, ignored))
      Fail(
        fmt::format("The output '{}' is an input, which not even `overwrite` replaces. Choose another name.", output));
}

} // namespace lamino
