#pragma once

#include <itkImageRegion.h>

#include <vector>

namespace lamino
{

constexpr std::size_t MaxRaysPerAxis = 16;

/** Throws for a count of 0 or past the limit. */
void VerifyRaysPerAxis(std::size_t count);

/** The places (k + 0.5) / count within a pixel or voxel, from its middle. It verifies the count. */
std::vector<double> SpreadSamples(std::size_t count);

/** `voxels`, with a rim if they take several samples per axis, since those lie off their middles. */
itk::ImageRegion<3> EncloseSamples(itk::ImageRegion<3> voxels, std::size_t raysPerVoxel);

} // namespace lamino
