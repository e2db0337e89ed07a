#pragma once

#include "laminoFrameReader.h"
#include "laminoImageFile.h"

namespace lamino
{

/** The slices of a scalar image. Formats that cannot be read in parts are held in memory. */
FrameReader::Pointer OpenItkFrames(const ImageFile & image);

} // namespace lamino
