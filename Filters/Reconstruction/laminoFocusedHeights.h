#pragma once

#include "laminoThumbnails.h"

namespace lamino
{

/** The lowest and highest z at which a tilted scan has detail in focus, if there is any. At such a height, two views
 * from different sides show the same in the same points of the plane. */
std::optional<std::array<double, 2>> FindFocusedHeights(Thumbnails views);

} // namespace lamino
