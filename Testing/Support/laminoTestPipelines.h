// Short ways to run the library's filters, and the float64 checks that several test files share.
#pragma once

#include "laminoFilteredBackprojectionImageFilter.h"
#include "laminoPhantom.h"
#include "laminoTestImages.h"

namespace lamino::testing
{

Image::Pointer ProjectPhantom(const Phantom & phantom, const Setup & setup, const itk::Size<2> & detector);

Image::Pointer RunBackprojection(const Image * views,
                                 const Geometry * geometry,
                                 const Image * grid,
                                 const Device::Pointer & device = nullptr);

FilteredBackprojectionImageFilter::Pointer MakeFbp(const Image * views,
                                                   const Setup & setup,
                                                   const Image * grid,
                                                   const Device::Pointer & device = nullptr);

/** A geometry to try on white noise. */
struct Case
{
  std::string name;
  Image::SizeType stack;
  Image::SizeType volume;
  double tilt = 30;
  double roll = 0;
  Point voxelSize{ 1, 1, 1 };
  Point offset{ 0, 0, 0 };
};

/** The relative L2 error against float64. */
double GetBackprojectionError(const Case & test, const Device::Pointer & device);
double GetFbpError(const Case & test, const Device::Pointer & device);

} // namespace lamino::testing
