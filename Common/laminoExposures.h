#pragma once

#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** How much beam each frame got, such as its exposure time times the ring current, in units of a typical view's. An
 * empty list stands for ones. */
struct Exposures
{
  std::vector<double> views;
  std::vector<double> flats;
  /** Marks the darks that were exposed like the flats, and leaves the others to the views. Without any mark, all darks
   * serve both. */
  std::vector<bool> isDarkOfFlats;
};

} // namespace lamino
#pragma GCC visibility pop
