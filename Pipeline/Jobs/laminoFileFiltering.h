#pragma once

#include "laminoImageFile.h"
#include "laminoNeighborhoodOperation.h"
#include "laminoProgress.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Applies `operation`, whose input and output types are the file's, to each channel, and commits the output. */
void FilterFile(const ImageFile & input,
                const NeighborhoodOperation & operation,
                const Device::Pointer & device,
                PendingOutput & output,
                const ProgressCallback & progress = {});

} // namespace lamino
#pragma GCC visibility pop
