// Random images and regions of any type, for the tests of the image filters.
#pragma once

#include "laminoTestImages.h"

#include <gtest/gtest.h>

#include <random>

namespace lamino::testing
{

/** Integers over their whole range, or floats from -100 to 100. The start index is not 0. */
template <typename TPixel, unsigned int VDimension>
auto MakeRandomImage(const itk::Size<VDimension> & size, std::mt19937_64 & random)
{
  auto image = MakeImage<itk::Image<TPixel, VDimension>>({ itk::Index<VDimension>::Filled(-3), size });
  std::generate_n(image->GetBufferPointer(), image->GetBufferedRegion().GetNumberOfPixels(), [&] {
    if constexpr (std::is_integral_v<TPixel>)
      return static_cast<TPixel>(random());
    else
      return std::uniform_real_distribution<TPixel>(-100, 100)(random);
  });
  return image;
}

template <unsigned int VDimension>
itk::ImageRegion<VDimension> ChooseSubregion(itk::ImageRegion<VDimension> region, std::mt19937_64 & random)
{
  for (unsigned int axis = 0; axis < VDimension; ++axis)
  {
    const std::size_t skipped = random() % region.GetSize(axis);
    region.SetIndex(axis, region.GetIndex(axis) + static_cast<long>(skipped));
    region.SetSize(axis, 1 + random() % (region.GetSize(axis) - skipped));
  }
  return region;
}

/** Expects the filter's output to be within `tolerance` of `expected(index)`: in a random region, and then whole. */
template <typename TFilter, typename TExpected>
void ExpectOutput(TFilter & filter, const TExpected & expected, double tolerance, std::mt19937_64 & random)
{
  auto * output = filter.GetOutput();
  output->UpdateOutputInformation();
  for (const auto & region :
       { ChooseSubregion(output->GetLargestPossibleRegion(), random), output->GetLargestPossibleRegion() })
  {
    output->SetRequestedRegion(region);
    filter.Update();
    ASSERT_EQ(output->GetBufferedRegion(), region);
    for (itk::ImageRegionConstIteratorWithIndex<typename TFilter::OutputImageType> it(output, region); !it.IsAtEnd();
         ++it)
    {
      const auto wanted = expected(it.GetIndex());
      ASSERT_TRUE(tolerance == 0 ? it.Get() == wanted
                                 : std::abs(static_cast<double>(it.Get()) - static_cast<double>(wanted)) <= tolerance)
        << +it.Get() << " is not " << +wanted << " at " << it.GetIndex() << " of " << region.GetSize();
    }
  }
}

/** ExpectOutput() with the pixels of another filter. */
template <typename TFilter, typename TStock>
void ExpectOutputOf(TFilter & filter, TStock & stock, double tolerance, std::mt19937_64 & random)
{
  stock.UpdateLargestPossibleRegion();
  ExpectOutput(filter, [&](const auto & index) { return stock.GetOutput()->GetPixel(index); }, tolerance, random);
}

/** A test that runs with a CPU's kernels and with a GPU's. */
class OnBothDevices : public ::testing::TestWithParam<bool>
{
public:
  static std::string Name(const ::testing::TestParamInfo<bool> & isGpu) { return isGpu.param ? "Gpu" : "Cpu"; }

protected:
  Device::Pointer m_Device = GetDeviceAs(GetParam());
  std::mt19937_64 m_Random{ 5 };
};

} // namespace lamino::testing
