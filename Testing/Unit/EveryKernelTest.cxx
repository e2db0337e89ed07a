// Small cases that reach every kernel and each of its variants. CTest also runs them under Oclgrind, and in small
// work-groups.
#include "laminoFlatFieldCorrectionImageFilter.h"
#include "laminoRampImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestPipelines.h"
#include "laminoTestWindows.h"

#include <numbers>

namespace lamino::testing
{
namespace
{

using EveryKernel = OnBothDevices;

TEST_P(EveryKernel, Backprojects)
{
  const Image::SizeType stack{ { 33, 39, 5 } };
  for (const Case & test :
       { Case{ "upright", stack, { { 35, 18, 19 } } }, Case{ "deep", { { 28, 75, 3 } }, { { 5, 6, 64 } }, 30 },
         Case{ "small roll", stack, { { 35, 6, 19 } }, -40, 3 },
         Case{ "large roll", stack, { { 35, 6, 19 } }, 20, -35 },
         Case{ "large voxels", stack, { { 18, 7, 17 } }, 30, 0, { 2.5, 2.5, 2 } },
         Case{ "one row", { { 33, 1, 5 } }, { { 35, 18, 1 } }, 0 },
         Case{ "far past one row", { { 5, 1, 5 } }, { { 35, 18, 1 } }, 0 },
         Case{ "huge voxels", stack, { { 4, 5, 3 } }, 30, 0, { 19, 19, 19 } } })
    EXPECT_LT(GetBackprojectionError(test, m_Device), 1e-5) << test.name;
}

TEST_P(EveryKernel, Reconstructs)
{
  EXPECT_LT(GetFbpError({ "", { { 13, 7, 5 } }, { { 11, 9, 3 } } }, m_Device), 1e-5);
}

TEST_P(EveryKernel, FiltersAlongColumnsUnderAQuarterTurnOfRoll)
{
  const auto views = MakeNoise(Image::SizeType{ { 5, 7, 3 } });
  auto transposed = MakeImage(Image::SizeType{ { 7, 5, 3 } });
  for (itk::ImageRegionConstIteratorWithIndex<Image> it(views, views->GetBufferedRegion()); !it.IsAtEnd(); ++it)
    transposed->SetPixel({ { it.GetIndex()[1], it.GetIndex()[0], it.GetIndex()[2] } }, it.Get());
  const Stack expected = FilterRows(Stack(*transposed));

  auto ramp = RampImageFilter::New();
  ramp->SetDevice(m_Device);
  ramp->SetInput(views);
  ramp->SetRoll(std::numbers::pi / 2);
  EXPECT_LT(CompareByIndex(*testing::Run(ramp), [&](const auto & at) { return expected.At(at[1], at[0], at[2]); }),
            1e-5);
}

TEST_P(EveryKernel, CorrectsFlatField)
{
  using Counts = itk::Image<std::uint16_t, 3>;
  const auto views = MakeImage<Counts>(Image::SizeType{ { 37, 5, 3 } }, 600);
  // A run at the start, one across the end of a vector, and the whole last row.
  for (const long index : { 0, 1, 15, 16, 17 })
    views->GetBufferPointer()[index] = 0;
  std::fill_n(&views->GetPixel({ { 0, 4, 2 } }), 37, 0);

  auto correct = FlatFieldCorrectionImageFilter<Counts>::New();
  correct->SetDevice(m_Device);
  correct->SetInput(views);
  correct->SetFlats(MakeImage<Counts>(Image::SizeType{ { 37, 5, 2 } }, 1100));
  correct->SetDarks(MakeImage<Counts>(Image::SizeType{ { 37, 5, 2 } }, 100));
  correct->Update();
  EXPECT_LT(CompareByIndex(*correct->GetOutput(), [](const auto &) { return std::log(2.0); }), 1e-6);
  EXPECT_EQ(correct->GetBadPixelReport().replacedPixels, 42U);
}

INSTANTIATE_TEST_SUITE_P(As, EveryKernel, ::testing::Bool(), OnBothDevices::Name);

} // namespace
} // namespace lamino::testing
