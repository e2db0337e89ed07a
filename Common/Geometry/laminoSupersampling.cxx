#include "laminoSupersampling.h"

#include "laminoError.h"

#include <fmt/core.h>

namespace lamino
{

void VerifyRaysPerAxis(std::size_t count)
{
  if (count == 0 || count > MaxRaysPerAxis)
    Fail(fmt::format("There are {} rays per axis, but must be 1 to {}.", count, MaxRaysPerAxis));
}

std::vector<double> SpreadSamples(std::size_t count)
{
  VerifyRaysPerAxis(count);
  std::vector<double> places;
  places.reserve(count);
  for (std::size_t sample = 0; sample < count; ++sample)
    places.push_back((static_cast<double>(sample) + 0.5) / static_cast<double>(count) - 0.5);
  return places;
}

itk::ImageRegion<3> EncloseSamples(itk::ImageRegion<3> voxels, std::size_t raysPerVoxel)
{
  voxels.PadByRadius(raysPerVoxel > 1 ? 1 : 0);
  return voxels;
}

} // namespace lamino
