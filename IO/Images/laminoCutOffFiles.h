#pragma once

#include <filesystem>

namespace lamino
{

/** Whether a NIfTI, MetaImage, NRRD, VTK, MRC, BMP or JPEG file ends before its `pixelBytes` do. ITK reads most such
 * files without complaint, and returns normally from writing them. Other formats count as whole. */
bool IsCutOff(const std::filesystem::path & path, std::size_t pixelBytes);

} // namespace lamino
