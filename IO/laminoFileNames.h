#pragma once

#include <string>

namespace lamino
{

/** In lower case and with its dot, such as ".tif" or ".nii.gz", or "/" for a name that ends in a slash. */
std::string GetExtension(const std::string & name);

/** The file name of slice `index` of `count` in a folder. */
std::string GetSliceName(std::size_t index, std::size_t count);

} // namespace lamino
