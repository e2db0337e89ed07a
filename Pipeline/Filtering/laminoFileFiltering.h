#pragma once

#include "laminoImageFile.h"
#include "laminoNeighborhoodOperation.h"
#include "laminoProgress.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Applies `operation` to each of the interleaved `channels` of a packed image, in parts that fit on the device. With
 * several channels, `target` may be `source`. */
void FilterPixels(const void * source,
                  void * target,
                  const Extent & size,
                  std::size_t channels,
                  const NeighborhoodOperation & operation,
                  const Device::Pointer & device,
                  const ProgressCallback & progress = {});

/** Checks the name and the place of an output like `input`. */
PendingOutput PrepareFilteredFile(const ImageFile & input, const std::string & output, bool overwrite);

/** Applies `operation`, whose input and output types are the file's, to each channel, and commits the output. */
void FilterFile(const ImageFile & input,
                const NeighborhoodOperation & operation,
                const Device::Pointer & device,
                PendingOutput & output,
                const ProgressCallback & progress = {});

} // namespace lamino
#pragma GCC visibility pop
