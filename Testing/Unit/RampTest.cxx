#include "laminoRampImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"

#include <clocale>
#include <numbers>

namespace lamino::testing
{
namespace
{

/** The factor by which the filter scales a plane wave, far from the edges. Frequencies are in cycles per pixel. */
double MeasureGain(RampWindow window, double roll, double alongU, double alongV, double rowSpacing = 1)
{
  constexpr long size = 128;
  auto wave = MakeImage(Image::SizeType{ { size, size, 1 } });
  wave->SetSpacing(std::array{ 1.0, rowSpacing, 1.0 }.data());
  for (long v = 0; v < size; ++v)
    for (long u = 0; u < size; ++u)
    {
      const auto x = static_cast<double>(u) - size / 2.0;
      const auto y = static_cast<double>(v) - size / 2.0;
      // A bell keeps the edges out of it.
      wave->SetPixel({ { u, v, 0 } }, static_cast<float>(std::cos(2 * std::numbers::pi * (alongU * x + alongV * y)) *
                                                         std::exp(-(x * x + y * y) / 800)));
    }
  auto ramp = RampImageFilter::New();
  ramp->SetInput(wave);
  ramp->SetWindow(window);
  ramp->SetRoll(roll);
  return Run(ramp)->GetPixel({ { size / 2, size / 2, 0 } });
}

TEST(Ramp, AppliesEachWindow)
{
  const std::map<std::string, std::array<double, 2>> atAnEighthAndThreeEighths{ { "ramp", { 1, 1 } },
                                                                                { "shepp-logan", { 0.9745, 0.7842 } },
                                                                                { "cosine", { 0.9239, 0.3827 } },
                                                                                { "hamming", { 0.8653, 0.2147 } },
                                                                                { "hann", { 0.8536, 0.1464 } },
                                                                                { "parzen", { 0.7188, 0.0313 } } };
  for (const auto & [name, window] : GetRampWindowsByName())
  {
    EXPECT_NEAR(MeasureGain(window, 0, 0.125, 0.3) / 0.125, atAnEighthAndThreeEighths.at(name)[0], 0.004) << name;
    EXPECT_NEAR(MeasureGain(window, 0, 0.375, 0) / 0.375, atAnEighthAndThreeEighths.at(name)[1], 0.004) << name;
  }
}

TEST(Ramp, ScalesByTheFrequencyAlongTheRolledRows)
{
  for (const double roll : { 0.01, 0.5, -1.1, 2.9 })
    for (const double rowSpacing : { 1.0, 1.5 })
      EXPECT_NEAR(MeasureGain(RampWindow::Ramp, roll, 0.1, 0.3, rowSpacing),
                  std::abs(0.1 * std::cos(roll) + 0.3 / rowSpacing * std::sin(roll)), 1e-3)
        << roll << ' ' << rowSpacing;
}

TEST(Ramp, IsContinuousAtARollOfZero)
{
  const auto views = MakeNoise(Image::SizeType{ { 45, 20, 3 } });
  const Stack expected = FilterRows(Stack(*views));
  for (const double roll : { 0.0, 1e-9 })
  {
    auto ramp = RampImageFilter::New();
    ramp->SetInput(views);
    ramp->SetRoll(roll);
    ramp->SetViewWeights({ 1, 2, 3 });
    EXPECT_LT(CompareByIndex(
                *testing::Run(ramp),
                [&](const auto & at) { return static_cast<double>(at[2] + 1) * expected.At(at[0], at[1], at[2]); }),
              1e-5);
  }
}

TEST(Ramp, LeavesTheLocaleAsItWas)
{
  ASSERT_NE(std::setlocale(LC_CTYPE, "C.UTF-8"), nullptr);
  auto ramp = RampImageFilter::New();
  ramp->SetInput(MakeNoise(Image::SizeType{ { 9, 3, 1 } }));
  ramp->Update();
  EXPECT_STREQ(std::setlocale(LC_CTYPE, nullptr), "C.UTF-8");
  std::setlocale(LC_CTYPE, "C");
}

} // namespace
} // namespace lamino::testing
