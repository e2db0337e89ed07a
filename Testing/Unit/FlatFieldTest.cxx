#include "laminoFlatFieldCorrectionImageFilter.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"

namespace lamino::testing
{
namespace
{

/** Line integrals that are linear in u and v, so that interpolation restores them exactly. */
class FlatField : public ::testing::Test
{
protected:
  FlatField()
  {
    for (itk::ImageRegionConstIteratorWithIndex<Image> it(m_Views, m_Views->GetBufferedRegion()); !it.IsAtEnd(); ++it)
    {
      const auto place = it.GetIndex();
      const auto & [u, v, view] = place.m_InternalArray;
      const auto dark = static_cast<float>(100 + (u * 7 + v) % 13);
      const auto range = static_cast<float>(1000 + (u + v * 5) % 17 * 20);
      m_Views->SetPixel(it.GetIndex(), dark + range * static_cast<float>(std::exp(-Truth(it.GetIndex()))));
      // The three frames differ, and average to the true value.
      m_Darks->SetPixel({ { u, v, view % 3 } }, dark + static_cast<float>(view % 3 - 1));
      m_Flats->SetPixel({ { u, v, view % 3 } }, dark + range + static_cast<float>(view % 3 - 1) * 30);
    }
    m_Filter->SetInput(m_Views);
    m_Filter->SetFlats(m_Flats);
    m_Filter->SetDarks(m_Darks);
  }

  static double Truth(const Image::IndexType & at)
  {
    return 0.01 * static_cast<double>(at[0] + 3 * at[1] + 10 * at[2]) - 0.2;
  }

  void Spoil()
  {
    long u = 3;
    for (const float value : { 0.0F, -5.0F, NAN, INFINITY, -INFINITY, 50.0F })
      m_Views->SetPixel({ { u++, 2, 1 } }, value);
    std::fill_n(&m_Views->GetPixel({ { 0, 5, 0 } }), 2 * 41, 0);
    for (long frame = 0; frame < 3; ++frame)
      m_Flats->SetPixel({ { 20, 9, frame } }, m_Darks->GetPixel({ { 20, 9, frame } }));
    // One bad frame leaves the pixel usable.
    m_Flats->SetPixel({ { 30, 1, 1 } }, 0);
    m_Darks->SetPixel({ { 31, 1, 1 } }, NAN);
  }
  static constexpr std::size_t Spoiled = 6 + 2 * 41 + 4;

  Image::Pointer m_Views = MakeImage(Image::SizeType{ { 41, 12, 4 } });
  Image::Pointer m_Flats = MakeImage(Image::SizeType{ { 41, 12, 3 } });
  Image::Pointer m_Darks = MakeImage(Image::SizeType{ { 41, 12, 3 } });
  FlatFieldCorrectionImageFilter<Image>::Pointer m_Filter = FlatFieldCorrectionImageFilter<Image>::New();
};

TEST_F(FlatField, GivesLineIntegrals)
{
  m_Filter->Update();
  EXPECT_LT(CompareByIndex(*m_Filter->GetOutput(), Truth), 1e-6);
  EXPECT_EQ(m_Filter->GetBadPixelReport().replacedPixels, 0U);
}

TEST_F(FlatField, InterpolatesAndCountsBadPixels)
{
  Spoil();
  m_Filter->Update();
  EXPECT_LT(CompareByIndex(*m_Filter->GetOutput(), Truth), 1e-6);
  EXPECT_EQ(m_Filter->GetBadPixelReport().replacedPixels, Spoiled);
}

TEST_F(FlatField, CountsEachPixelOnceOverOverlappingRegions)
{
  Spoil();
  for (const long firstRow : { 0, 4, 6 })
  {
    m_Filter->GetOutput()->SetRequestedRegion({ { { 10, firstRow, 0 } }, { { 5, 6, 4 } } });
    m_Filter->Update();
    EXPECT_LT(CompareByIndex(*m_Filter->GetOutput(), Truth), 1e-6);
  }
  EXPECT_EQ(m_Filter->GetBadPixelReport().replacedPixels, Spoiled);
}

TEST_F(FlatField, FollowsChangesToTheFlats)
{
  m_Filter->Update();
  m_Filter->SetDarks(nullptr);
  m_Flats->FillBuffer(2000);
  m_Flats->Modified();
  EXPECT_LT(
    CompareByIndex(*testing::Run(m_Filter), [&](const auto & at) { return -std::log(m_Views->GetPixel(at) / 2000.0); }),
    1e-6);
}

TEST_F(FlatField, KeepsZeroAndNegativeLineIntegrals)
{
  const auto lineIntegrals = testing::Run(m_Filter);
  lineIntegrals->SetPixel({ { 20, 3, 0 } }, NAN);
  auto filter = FlatFieldCorrectionImageFilter<Image>::New();
  filter->SetInput(lineIntegrals);
  filter->InputIsLineIntegralsOn();
  filter->Update();
  EXPECT_LT(CompareByIndex(*filter->GetOutput(), Truth), 1e-6);
  EXPECT_EQ(filter->GetBadPixelReport().replacedPixels, 1U);
}

TEST_F(FlatField, NeedsFlatsOfTheViewsSize)
{
  m_Filter->SetFlats(MakeImage(Image::SizeType{ { 12, 41, 1 } }));
  EXPECT_THAT(GetError([&] { m_Filter->Update(); }), HasSubstr("flats are 12 x 41 pixels, but the views are 41 x 12"));
  m_Filter->SetFlats(nullptr);
  EXPECT_THAT(GetError([&] { m_Filter->Update(); }), HasSubstr("needs flats"));
}

TEST_F(FlatField, LeavesOutLitDarks)
{
  // Two of four are lit, one of them only faintly.
  const auto darks = MakeImage(Image::SizeType{ { 41, 12, 4 } });
  for (itk::ImageRegionConstIteratorWithIndex<Image> it(darks, darks->GetBufferedRegion()); !it.IsAtEnd(); ++it)
  {
    const auto place = it.GetIndex();
    const auto & [u, v, frame] = place.m_InternalArray;
    darks->SetPixel(it.GetIndex(),
                    m_Darks->GetPixel({ { u, v, 1 } }) + std::array{ 1000.0F, 0.0F, 40.0F, 0.0F }[frame]);
  }
  m_Filter->SetDarks(darks);
  EXPECT_LT(CompareByIndex(*testing::Run(m_Filter), Truth), 1e-6);
}

TEST_F(FlatField, RefusesExposuresThatDoNotFit)
{
  m_Filter->SetExposures({ { 1, 1 }, {}, {} });
  EXPECT_THAT(GetError([&] { m_Filter->Update(); }), HasSubstr("2 exposures for 4 views"));
  m_Filter->SetExposures({ {}, { 1, 0, 1 }, {} });
  EXPECT_THAT(GetError([&] { m_Filter->Update(); }), HasSubstr("exposure of 0"));
  m_Filter->SetExposures({});
  m_Filter->SetAirColumns({ { 40, 42 } });
  EXPECT_THAT(GetError([&] { m_Filter->Update(); }), HasSubstr("no range within"));
}

template <typename TPixel>
double CorrectHalfTransmission(const Device::Pointer & device)
{
  using Counts = itk::Image<TPixel, 3>;
  auto filter = FlatFieldCorrectionImageFilter<Counts>::New();
  filter->SetDevice(device);
  filter->SetInput(MakeImage<Counts>(Image::SizeType{ { 19, 2, 2 } }, 50));
  filter->SetFlats(MakeImage<Counts>(Image::SizeType{ { 19, 2, 1 } }, 100));
  return Run(filter)->GetPixel({ { 1, 1, 1 } });
}

TEST(FlatFieldTypes, NeedFp64OnlyForDouble)
{
  const auto withoutFp64 = OpenVariant([](DeviceInfo & info) { info.hasFp64 = false; });
  EXPECT_NEAR(CorrectHalfTransmission<std::int8_t>(withoutFp64), std::log(2), 1e-6);
  EXPECT_NEAR(CorrectHalfTransmission<std::uint64_t>(withoutFp64), std::log(2), 1e-6);
  EXPECT_THAT(GetError([&] { CorrectHalfTransmission<double>(withoutFp64); }), HasSubstr("no double precision"));
  if (Device::GetDefault()->GetInfo().hasFp64)
  {
    EXPECT_NEAR(CorrectHalfTransmission<double>(nullptr), std::log(2), 1e-6);
  }
}

} // namespace
} // namespace lamino::testing
