#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lamino
{

/** In lower case and with its dot, such as ".tif", ".ome.tif" or ".nii.gz", or "/" for a name that ends in a slash. */
std::string GetExtension(const std::string & name);

bool HasTiffName(const std::filesystem::path & path);
bool HasHDF5Name(const std::string & name);

/** The file name of slice `index` of `count` in a folder. */
std::string GetSliceName(std::size_t index, std::size_t count);

/** Throws if `output` is one of the `inputs`, under any of its names. */
void VerifyNotAnInput(const std::string & output, const std::vector<std::filesystem::path> & inputs);

} // namespace lamino
