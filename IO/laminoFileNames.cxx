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

bool HasTiffName(const std::filesystem::path & path)
{
  const std::string extension = itksys::SystemTools::LowerCase(path.extension());
  return extension == ".tif" || extension == ".tiff";
}

bool HasHDF5Name(const std::string & name)
{
  return GetExtension(name) == ".h5" || GetExtension(name) == ".hdf5";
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
