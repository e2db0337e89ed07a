#pragma once

#include "laminoFrameReader.h"
#include "laminoHDF5.h"

namespace lamino
{

/** Decodes the chunks of a 3D dataset in the machine's byte order on all cores. Null unless the dataset is chunked,
 * with no filters but shuffle and gzip. */
FrameReader::Pointer OpenGzipChunks(const FrameReader::Header & header, const HDF5Object & dataset);

} // namespace lamino
