#pragma once

#include <filesystem>
#include <vector>

namespace lamino
{

/** The other files of a NRRD, MetaImage or NIfTI image whose header and pixels lie apart. */
std::vector<std::filesystem::path> ListDetachedFiles(const std::filesystem::path & path);

} // namespace lamino
