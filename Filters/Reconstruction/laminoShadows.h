#pragma once

#include "laminoThumbnails.h"

namespace lamino
{

/** Tells a sample's shadows from air, in spite of noise, stripes, and a beam that changes from row to row and from
 * view to view. */
struct Shadows
{
  /** A column, row and view. */
  using Pixel = std::array<std::size_t, 3>;

  explicit Shadows(Thumbnails thumbnails);

  /** Binned further if the sample is faint. */
  Thumbnails views;
  /** The first and the last pixel in shadow, of each row that has any. */
  std::vector<Pixel> rowEnds;
  /** One of the pixels in shadow between those, as near their middle as there is one. */
  std::vector<Pixel> rowMiddles;
};

} // namespace lamino
