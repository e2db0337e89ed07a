#pragma once

#include "laminoImageFile.h"
#include "laminoNeighborhoodOperation.h"
#include "laminoOptionTable.h"
#include "laminoRegistry.h"

namespace lamino
{

/** What a filter must know of an image. */
struct ImageTraits
{
  PixelType type;
  /** From 1 to 3. */
  std::size_t axes;
  Calibration calibration;
};

inline ImageTraits GetTraits(const ImageFile & image)
{
  return { image.GetComponentType(), std::min(image.GetDimension(), 3U), image.GetCalibration() };
}

/** One use of a filter. The functions own what the options refer to. */
struct FilterSetup
{
  OptionTable options;
  std::function<NeighborhoodOperation(const ImageTraits &)> describe;
  /** Optional. A sentence for the summary. */
  std::function<std::string(const ImageTraits &)> summarize = {};
};

/** An image filter, as the command and Python know it. */
struct FilterKind
{
  /** Its name. */
  using Key = std::string;

  const char * help;
  FilterSetup (*make)();
};

template <typename TNumber>
Binding BindList(std::vector<TNumber> & numbers, const char * what)
{
  return { [&numbers, what](const std::string & text) {
    numbers.clear();
    for (const std::string & item : SplitList(text))
      numbers.push_back(ParseNumber<TNumber>(item, what));
  } };
}

/** From one value for all of the image's axes, or one for each. */
template <typename TNumber>
std::array<TNumber, 3> SpreadOverAxes(const char * option,
                                      const std::vector<TNumber> & values,
                                      const ImageTraits & image)
{
  if (values.size() != 1 && values.size() != image.axes)
    Fail(fmt::format("`{}` has {} values, but the image has {} axes. Give one for all, or one for each.", option,
                     values.size(), image.axes));
  std::array<TNumber, 3> perAxis{};
  for (std::size_t axis = 0; axis < image.axes; ++axis)
    perAxis[axis] = values[values.size() == 1 ? 0 : axis];
  return perAxis;
}

} // namespace lamino
