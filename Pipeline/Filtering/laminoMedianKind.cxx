#include "laminoFilterKind.h"
#include "laminoMedian.h"

namespace lamino
{
namespace
{

FilterSetup Make()
{
  const auto radii = std::make_shared<std::vector<std::size_t>>();
  const auto isSeparable = std::make_shared<bool>();
  return { { { "radius", "R[,RY[,RZ]]", "In pixels", "", BindList(*radii, "a number of pixels"),
               Option::Need::Required },
             { "separable", "", "A 1D median along each axis in turn", "", Bind(*isSeparable) } },
           [=](const ImageTraits & image) {
             return (*isSeparable ? MakeSeparableMedian : MakeMedian)(image.type, image.type,
                                                                      SpreadOverAxes("radius", *radii, image));
           } };
}

const Registration<FilterKind> Kind({ "median" }, { "The median of a box around each pixel.", Make });

} // namespace
} // namespace lamino
