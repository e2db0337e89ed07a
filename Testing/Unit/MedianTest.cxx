#include "laminoMedianImageFilter.h"
#include "laminoMedianNetwork.h"
#include "laminoSeparableMedianImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestWindows.h"

#include <itkMedianImageFilter.h>

namespace lamino::testing
{
namespace
{

class Median : public OnBothDevices
{
protected:
  template <typename TInput, unsigned int VDimension, typename TOutput = TInput>
  void ExpectItksResult(const itk::Size<VDimension> & size, const itk::Size<VDimension> & radius)
  {
    SCOPED_TRACE(::testing::Message() << GetTypename(typeid(TInput)) << radius);
    using Input = itk::Image<TInput, VDimension>;
    using Output = itk::Image<TOutput, VDimension>;
    const auto image = MakeRandomImage<TInput>(size, m_Random);
    auto ours = MedianImageFilter<Input, Output>::New();
    ours->SetDevice(m_Device);
    ours->SetInput(image);
    ours->SetRadius(radius);
    auto stock = itk::MedianImageFilter<Input, Output>::New();
    stock->SetInput(image);
    stock->SetRadius(radius);
    ExpectOutputOf(*ours, *stock, 0, m_Random);
  }

  /** By a network, by bit planes on a GPU, and by selection. The radii are larger than the image. */
  template <typename... TPixels>
  void ExpectItksResultForTypes()
  {
    (ExpectItksResult<TPixels, 2>({ { 37, 11 } }, { { 1, 1 } }), ...);
    (ExpectItksResult<TPixels, 2>({ { 59, 19 } }, { { 17, 10 } }), ...);
    if (GetParam())
      (ExpectItksResult<TPixels, 2>({ { 19, 9 } }, { { 3, 60 } }), ...);
  }
};

TEST_P(Median, EqualsItksForEveryType)
{
  ExpectItksResultForTypes<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t, std::int32_t,
                           std::uint64_t, std::int64_t, float, double>();
}

TEST_P(Median, EqualsItksForOtherOutputTypesAndDimensions)
{
  ExpectItksResult<float, 1, std::int16_t>({ { 700 } }, { { 4 } });
  ExpectItksResult<float, 1, std::int16_t>({ { 1 } }, { { 300 } });
  ExpectItksResult<std::int16_t, 3, std::uint8_t>({ { 19, 7, 9 } }, { { 1, 1, 1 } });
  ExpectItksResult<std::uint16_t, 3, float>({ { 19, 7, 9 } }, { { 2, 2, 2 } });
  ExpectItksResult<std::uint16_t, 3, float>({ { 40, 7, 5 } }, { { 3, 4, 4 } });
}

TEST_P(Median, EqualsItksForRandomSizesAndRadii)
{
  // PoCL takes minutes to compile the largest networks of a GPU.
  for (const std::size_t radius : { 0, 2, 3, GetParam() && !Device::GetDefault()->GetInfo().isGpu ? 1 : 7 })
    ExpectItksResult<float, 2>({ { 1 + m_Random() % 70, 1 + m_Random() % 40 } }, { { radius, radius } });
  for (int trial = 0; trial < 5; ++trial)
    ExpectItksResult<std::uint16_t, 3, float>({ { 1 + m_Random() % 40, 1 + m_Random() % 9, 1 + m_Random() % 9 } },
                                              { { m_Random() % 4, m_Random() % 3, m_Random() % 2 } });
}

TEST_P(Median, CountsNanAsLargestOnEveryPath)
{
  using Plane = itk::Image<float, 2>;
  const auto image = MakeRandomImage<float, 2>({ { 37, 11 } }, m_Random);
  const auto stand = MakeImage<Plane>(image->GetBufferedRegion());
  for (std::size_t index = 0; index < 37 * 11; ++index)
  {
    const std::array choices{ NAN, -NAN, NAN, -NAN, -INFINITY, image->GetBufferPointer()[index], 1e-42F, 3.0F };
    const float value = image->GetBufferPointer()[index] = choices[m_Random() % choices.size()];
    stand->GetBufferPointer()[index] = std::isnan(value) ? INFINITY : value;
  }
  for (const itk::Size<2> radius : { itk::Size<2>{ { 1, 1 } }, itk::Size<2>{ { 12, 10 } }, itk::Size<2>{ { 3, 60 } } })
  {
    auto ours = MedianImageFilter<Plane>::New();
    ours->SetDevice(m_Device);
    ours->SetInput(image);
    ours->SetRadius(radius);
    auto stock = itk::MedianImageFilter<Plane, Plane>::New();
    stock->SetInput(stand);
    stock->SetRadius(radius);
    const auto actual = testing::Run(ours);
    const auto expected = testing::Run(stock);
    for (std::size_t index = 0; index < 37 * 11; ++index)
      ASSERT_THAT(actual->GetBufferPointer()[index],
                  ::testing::NanSensitiveFloatEq(
                    expected->GetBufferPointer()[index] == INFINITY ? NAN : expected->GetBufferPointer()[index]));
  }
}

TEST_P(Median, SeparablyEqualsItksAlongEachAxisInTurn)
{
  using Volume = itk::Image<std::uint16_t, 3>;
  const auto image = MakeRandomImage<std::uint16_t, 3>({ { 35, 9, 13 } }, m_Random);
  for (const itk::Size<3> radius : { itk::Size<3>{ { 3, 1, 5 } }, itk::Size<3>{ { 0, 1, 0 } } })
  {
    Volume::Pointer expected = image;
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      auto stock = itk::MedianImageFilter<Volume, Volume>::New();
      itk::Size<3> line{};
      line[axis] = radius[axis];
      stock->SetRadius(line);
      stock->SetInput(expected);
      expected = testing::Run(stock);
    }
    auto ours = SeparableMedianImageFilter<Volume, Image>::New();
    ours->SetDevice(m_Device);
    ours->SetInput(image);
    ours->SetRadius(radius);
    ExpectOutput(*ours, [&](const auto & index) { return expected->GetPixel(index); }, 0, m_Random);
  }
}

INSTANTIATE_TEST_SUITE_P(As, Median, ::testing::Bool(), Median::Name);

TEST(MedianNetwork, SharesWorkWithinABlock)
{
  EXPECT_LT(GenerateMedianNetwork({ 3, 3, 0 }, { 4, 4, 1 }).operations / 16,
            GenerateMedianNetwork({ 3, 3, 0 }, { 1, 1, 1 }).operations / 3);
}

TEST(MedianWindow, HasALimit)
{
  auto median = MedianImageFilter<Image>::New();
  median->SetInput(MakeImage(Image::SizeType{ { 2, 2, 2 } }));
  median->SetRadius(1000);
  EXPECT_THAT(GetError([&] { median->Update(); }), HasSubstr("past the limit"));
}

} // namespace
} // namespace lamino::testing
