#pragma once

#include "laminoNeighborhoodOperation.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** The median of a box, with the image's edge pixels repeated. NaN counts as larger than every number.
 * Throws for a window of more than 2^24 pixels. */
NeighborhoodOperation MakeMedian(const PixelType & input, const PixelType & output, const Extent & radius);

/** That median along x, then y, then z. */
NeighborhoodOperation MakeSeparableMedian(const PixelType & input, const PixelType & output, const Extent & radius);

} // namespace lamino
#pragma GCC visibility pop
