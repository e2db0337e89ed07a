#pragma once

#include "laminoFrameReader.h"
#include "laminoHDF5.h"

namespace lamino
{

/** The frames of a dataset of integers or floats, shaped (frames, rows, columns) or (rows, columns). `depth`
 * counts the virtual datasets that led to it.
 *
 * HDF5 reads on one core. So plain and gzip data, also behind a virtual dataset, are fetched and decoded here. */
FrameReader::Pointer OpenHDF5Frames(const HDF5Object & dataset, std::size_t depth = 0);

} // namespace lamino
