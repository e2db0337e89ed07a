#include "laminoDiscreteGaussianImageFilter.h"
#include "laminoSeparableConvolutionImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestWindows.h"

#include <itkDiscreteGaussianImageFilter.h>
#include <itkIndexRange.h>

namespace lamino::testing
{
namespace
{

constexpr double Outside = 7;

/** Steps back into [0, size), or gives -1 for the constant. */
long Fold(long index, long size, Border border)
{
  while (index < 0 || index >= size)
  {
    if (border == Border::Constant)
      return -1;
    if (border == Border::Replicate)
      return std::clamp(index, 0L, size - 1);
    if (border == Border::Periodic)
      index += index < 0 ? size : -size;
    else
      index = index < 0 ? -1 - index : 2 * size - 1 - index;
  }
  return index;
}

class Convolution : public OnBothDevices
{
protected:
  /** Against the sum over the whole window in double, with random taps. */
  template <typename TInput, unsigned int VDimension, typename TOutput = TInput>
  void ExpectDirectSum(const itk::Size<VDimension> & size,
                       const itk::Size<VDimension> & counts,
                       Border border,
                       double tolerance)
  {
    SCOPED_TRACE(::testing::Message() << GetTypename(typeid(TInput)) << counts << static_cast<int>(border));
    const auto image = MakeRandomImage<TInput>(size, m_Random);
    auto filter =
      SeparableConvolutionImageFilter<itk::Image<TInput, VDimension>, itk::Image<TOutput, VDimension>>::New();
    filter->SetDevice(m_Device);
    filter->SetInput(image);
    filter->SetBorder(border, Outside);
    std::array<std::vector<double>, VDimension> taps;
    for (unsigned int axis = 0; axis < VDimension; ++axis)
    {
      taps[axis].assign(counts[axis], 1);
      for (double & tap : taps[axis])
        tap = counts[axis] == 1
                ? 1
                : std::uniform_real_distribution(-1.0, 3.0)(m_Random) / static_cast<double>(counts[axis]);
      filter->SetTaps(axis, taps[axis]);
    }
    const auto start = image->GetBufferedRegion().GetIndex();
    const auto expected = [&](const itk::Index<VDimension> & at) {
      double sum = 0;
      for (auto index : itk::ZeroBasedIndexRange<VDimension>(counts))
      {
        double weight = 1;
        for (unsigned int axis = 0; axis < VDimension; ++axis)
        {
          weight *= taps[axis][index[axis]];
          index[axis] = start[axis] + Fold(at[axis] - start[axis] - (index[axis] - static_cast<long>(counts[axis] / 2)),
                                           size[axis], border);
        }
        sum +=
          weight * (image->GetBufferedRegion().IsInside(index) ? static_cast<double>(image->GetPixel(index)) : Outside);
      }
      return std::clamp(sum, static_cast<double>(std::numeric_limits<TOutput>::lowest()),
                        static_cast<double>(std::numeric_limits<TOutput>::max()));
    };
    ExpectOutput(*filter, expected, tolerance, m_Random);
  }
};

TEST_P(Convolution, MatchesTheDirectSumAtEveryBorder)
{
  for (const Border border : { Border::Replicate, Border::Constant, Border::Mirror, Border::Periodic })
  {
    ExpectDirectSum<float, 3>({ { 21, 9, 11 } }, { { 4, 3, 2 } }, border, 1e-4);
    ExpectDirectSum<float, 3>({ { 1, 2, 1 } }, { { 4, 3, 2 } }, border, 1e-4);
    ExpectDirectSum<float, 2>({ { 9, 4 } }, { { 121, 2 } }, border, 1e-4);
  }
}

TEST_P(Convolution, MatchesTheDirectSumAcrossTiles)
{
  ExpectDirectSum<float, 2>({ { 516, 70 } }, { { 5, 16 } }, Border::Replicate, 1e-4);
  ExpectDirectSum<float, 3>({ { 21, 19, 40 } }, { { 1, 1, 5 } }, Border::Replicate, 1e-4);
  ExpectDirectSum<float, 3>({ { 270, 19, 40 } }, { { 5, 1, 9 } }, Border::Constant, 1e-4);
  ExpectDirectSum<float, 1, std::int8_t>({ { 1001 } }, { { 6 } }, Border::Mirror, 0.5001);
}

TEST_P(Convolution, RoundsAndSaturatesEveryType)
{
  const itk::Size<2> size{ { 35, 17 } };
  const itk::Size<2> counts{ { 3, 2 } };
  ExpectDirectSum<std::uint8_t>(size, counts, Border::Replicate, 0.5001);
  ExpectDirectSum<std::int16_t, 2, std::uint16_t>(size, counts, Border::Replicate, 0.52);
  // Sums in float would be off by hundreds.
  ExpectDirectSum<std::int32_t>(size, counts, Border::Replicate, 0.5001);
  ExpectDirectSum<std::uint32_t, 2, std::int64_t>(size, counts, Border::Replicate, 0.5001);
  ExpectDirectSum<std::uint64_t>(size, counts, Border::Replicate, 0x1p64 * 1e-15);
  ExpectDirectSum<double>(size, counts, Border::Replicate, 1e-12);
}

TEST_P(Convolution, WorksInPartsOnASmallDevice)
{
  m_Device = OpenVariant([&](DeviceInfo & info) {
    info = m_Device->GetInfo();
    info.maxAllocation = 8000;
  });
  for (const Border border : { Border::Mirror, Border::Periodic })
    ExpectDirectSum<float, 3>({ { 31, 29, 11 } }, { { 4, 3, 2 } }, border, 1e-4);
  EXPECT_GT(m_Device->GetStatistics().downloads, 20U);
}

TEST_P(Convolution, GaussianAgreesWithItks)
{
  const auto image = MakeRandomImage<float, 3>({ { 33, 21, 17 } }, m_Random);
  image->SetSpacing(std::array{ 0.5, 1.0, 2.5 }.data());
  auto ours = DiscreteGaussianImageFilter<Image>::New();
  ours->SetDevice(m_Device);
  auto stock = itk::DiscreteGaussianImageFilter<Image, Image>::New();
  const auto change = [&](const auto & set) {
    set(*ours);
    set(*stock);
    // 1e-5 of a pixel's size, which is about 10 here.
    ExpectOutputOf(*ours, *stock, 1e-4, m_Random);
  };
  change([&](auto & filter) { filter.SetInput(image); });
  change([](auto & filter) { filter.SetVariance(2.0); });
  change([](auto & filter) {
    filter.UseImageSpacingOff();
    filter.SetSigmaArray(itk::FixedArray<double, 3>({ 1, 3, 2 }));
    filter.SetMaximumError(0.001);
    filter.SetFilterDimensionality(2);
  });
  // This one reaches the limit on the kernel's width.
  change([](auto & filter) { filter.SetVariance(std::array{ 300.0F, 0.0F, 0.0F }.data()); });
}

INSTANTIATE_TEST_SUITE_P(As, Convolution, ::testing::Bool(), Convolution::Name);

TEST(Gaussian, KeepsAConstantIntegerImageAtAnyVariance)
{
  using Plane = itk::Image<std::uint8_t, 2>;
  auto gaussian = DiscreteGaussianImageFilter<Plane>::New();
  gaussian->SetInput(MakeImage<Plane>(Plane::SizeType{ { 20, 20 } }, 201));
  std::mt19937_64 random(1);
  for (const double variance : { 3.0, 720.0, 1e9 })
  {
    gaussian->SetVariance(variance);
    ExpectOutput(*gaussian, [](const auto &) { return 201; }, 0, random);
  }
}

TEST(Gaussian, HasTheRightTapsWhereItksOverflow)
{
  const auto taps = MakeGaussianTaps(720, 1e-9, 1000);
  double variance = 0;
  for (std::size_t index = 0; index < taps.size(); ++index)
    variance += taps[index] * std::pow(static_cast<double>(index) - static_cast<double>(taps.size() - 1) / 2, 2);
  EXPECT_NEAR(variance, 720, 0.01);
  EXPECT_EQ(MakeGaussianTaps(720, 0.01, 32).size(), 65U);
  EXPECT_LT(MakeGaussianTaps(400, 0.01, 100000).size(), 16U * 20);
}

} // namespace
} // namespace lamino::testing
