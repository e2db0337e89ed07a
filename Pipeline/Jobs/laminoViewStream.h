#pragma once

#include "laminoDevice.h"
#include "laminoProgress.h"
#include "laminoVolumeWriter.h"

namespace lamino
{

/** Writes a stack batch by batch, with a slice for each view, and commits it. `source` has the size that its pipeline
 * works on. */
void WriteViews(const Device::Pointer & device,
                ProjectionImage & stack,
                const itk::Size<3> & source,
                VolumeWriter & writer,
                const ProgressCallback & progress);

} // namespace lamino
