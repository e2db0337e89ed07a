#pragma once

#include "laminoFrameReader.h"
#include "laminoImageFile.h"

namespace lamino
{

/** The slices of a scalar image. Formats that cannot be read in parts are held in memory. */
FrameReader::Pointer OpenItkFrames(const ImageFile & image);

/** The spacing of columns and rows in millimetres, unless it is just the default of 1. */
std::optional<std::array<double, 2>> FindPixelSize(const ImageFile & image);

} // namespace lamino
