#pragma once

#include "laminoDevice.h"
#include "laminoGeometry.h"
#include "laminoReference.h"

#include <itkImageRegionConstIteratorWithIndex.h>

#include <cmath>

namespace lamino::testing
{

template <typename TImage = Image>
TImage::Pointer MakeImage(const typename TImage::RegionType & region, typename TImage::PixelType value = 0)
{
  auto image = TImage::New();
  image->SetRegions(region);
  image->Allocate();
  image->FillBuffer(value);
  return image;
}

/** Seeded white noise between -1 and 1, the hardest input for interpolation. */
Image::Pointer MakeNoise(const Image::RegionType & region, unsigned int seed = 1);

Geometry::Pointer MakeGeometry(const Setup & setup);

Point GetPosition(const itk::ImageBase<3> & volume, const Image::IndexType & index);

/** Accumulates the relative L2 error. */
class RelativeError
{
public:
  void Add(double actual, double expected)
  {
    m_Error += (actual - expected) * (actual - expected);
    m_Norm += expected * expected;
  }

  /** NaN when all expected values are zero, so that such a comparison cannot pass. */
  double Get() const { return m_Norm > 0 ? std::sqrt(m_Error / m_Norm) : NAN; }

private:
  double m_Error = 0;
  double m_Norm = 0;
};

/** The relative L2 error of an image's requested region. */
double CompareByIndex(const Image & actual, const std::function<double(const Image::IndexType &)> & expected);
double CompareByPosition(const Image & actual, const std::function<double(const Point &)> & expected);
double Compare(const Image & actual, const Image & expected);

/** Updates a filter and keeps its output. */
template <typename TFilter>
auto Run(const itk::SmartPointer<TFilter> & filter)
{
  filter->Update();
  typename TFilter::OutputImageType::Pointer output = filter->GetOutput();
  output->DisconnectPipeline();
  return output;
}

/** The default device, opened again with other traits or lower limits. */
Device::Pointer OpenVariant(const std::function<void(DeviceInfo &)> & change);

/** The default device running the kernels that a GPU gets, or those that a CPU gets. */
Device::Pointer GetDeviceAs(bool gpu);

} // namespace lamino::testing
