// Scans and results from outside the project, in the folder that LAMINO_TEST_DATA names.
#include "laminoHost.h"
#include "laminoTestFiles.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"

#include <numbers>

namespace lamino::testing
{
namespace
{

class OutsideData : public InScratchFolder
{
protected:
  void SetUp() override
  {
    if (GetEnvironment("LAMINO_TEST_DATA").empty())
      GTEST_SKIP() << "LAMINO_TEST_DATA is not set";
  }

  /** The voxels within `radius` of the middle of the first `slices`. */
  static std::vector<double> GetDisc(const Image & volume, double radius, std::size_t slices)
  {
    const Stack stack(volume);
    const double middle = static_cast<double>(stack.size[0] - 1) / 2;
    std::vector<double> values;
    for (std::size_t index = 0; index < slices * stack.size[0] * stack.size[1]; ++index)
    {
      const std::size_t row = index / stack.size[0] % stack.size[1];
      if (std::hypot(static_cast<double>(index % stack.size[0]) - middle, static_cast<double>(row) - middle) < radius)
        values.push_back(stack.values[index]);
    }
    return values;
  }
};

TEST_F(OutsideData, ToothKeepsItsMass)
{
  Succeed("lamino reconstruct \"$LAMINO_TEST_DATA/scans/tooth.h5\" --tilt 0 --center 295.9 -o v.h5");
  const auto disc = GetDisc(*ReadVolume("v.h5"), 280, 1);
  EXPECT_NEAR(vnl_vector<double>(disc.data(), disc.size()).sum(), 288.7, 0.1);
}

TEST_F(OutsideData, BallsAgreeWithTomocupy)
{
  Succeed("/usr/bin/python3 \"$LAMINO_TEST_DATA/../tools/reference.py\" s.h5 --width 128 --height 96 --views 180 "
          "--center 66.25 --seed 7");
  Succeed(
    "lamino reconstruct s.h5 -o v.h5 --tilt 30 --center 66.25 --center-row 48 --size 128,128,9 --offset -0.5,0.5,0");
  const auto read = [](const std::string & name) {
    const auto disc = GetDisc(*ReadVolume(name), 55, 9);
    const vnl_vector<double> values(disc.data(), disc.size());
    return values - values.mean();
  };
  const auto ours = read("v.h5");
  const auto theirs = read(GetEnvironment("LAMINO_TEST_DATA") + "/scans/balls_tomocupy.tif");
  EXPECT_GT(dot_product(ours, theirs) / ours.two_norm() / theirs.two_norm(), 0.9975);
  EXPECT_NEAR(dot_product(ours, theirs) / ours.squared_magnitude() /
                (4 / (std::numbers::pi * std::cos(std::numbers::pi / 6))),
              1, 0.02);
}

TEST_F(OutsideData, TiffsOfEveryLayoutKeepTheirSums)
{
  const auto names = ListFolder(GetEnvironment("LAMINO_TEST_DATA") + "/tiff");
  ASSERT_FALSE(names.empty());
  const std::vector<std::pair<std::string, double>> sums{ { "minisblack", 733126239 },
                                                          { "int16", 354396 },
                                                          { "predictor-3", 20008.28 },
                                                          { "32f", 128 },
                                                          { "-i", -128 },
                                                          { "seq", 32640 } };
  for (const std::string & name : names)
  {
    Succeed("lamino filter median --radius 0 --overwrite \"$LAMINO_TEST_DATA/tiff/" + name + "\" same.mha");
    const auto values = Stack(*ReadVolume("same.mha")).values;
    const auto expected = std::ranges::find_if(sums, [&](const auto & sum) { return name.contains(sum.first); });
    ASSERT_NE(expected, sums.end()) << name;
    EXPECT_NEAR(vnl_vector<double>(values.data(), values.size()).sum(), expected->second, 0.01) << name;
  }
}

TEST_F(OutsideData, MedianEqualsItksBaseline)
{
  Succeed("lamino filter median \"$LAMINO_TEST_DATA/images/BrainProtonDensitySlice.png\" m.png --radius 1");
  EXPECT_EQ(Compare(*ReadVolume("m.png"),
                    *ReadVolume(GetEnvironment("LAMINO_TEST_DATA") + "/images/BrainProtonDensitySlice.median1.png")),
            0);
}

TEST_F(OutsideData, MedianOfColoursHasSimpleItksHash)
{
  Succeed("lamino filter median \"$LAMINO_TEST_DATA/images/VM1111Shrink-RGB.png\" m.mha --radius 2,3");
  const std::size_t bytes = 3 * ReadVolume("m.mha")->GetBufferedRegion().GetNumberOfPixels();
  EXPECT_THAT(Succeed("tail -c " + std::to_string(bytes) + " m.mha | md5sum"),
              HasSubstr("03610a1cb421d145fe985478d4eb9c0a"));
}

TEST_F(OutsideData, GaussianMatchesSimpleItksBaseline)
{
  Succeed("lamino filter gaussian \"$LAMINO_TEST_DATA/images/RA-Float.nrrd\" g.nrrd --sigma 1");
  const auto ours = ReadVolume("g.nrrd");
  const auto baseline = ReadVolume(GetEnvironment("LAMINO_TEST_DATA") + "/images/RA-Float.gaussian1.slice32.nrrd");
  EXPECT_LT(CompareByIndex(*baseline, [&](const auto & at) { return ours->GetPixel({ { at[0], at[1], 32 } }); }), 1e-5);
}

TEST_F(OutsideData, MedicalImagesKeepTheirVoxelsAndPlaceUnderARadiusOfZero)
{
  for (const std::string name : { "HeadMRVolumeWithDirection.nhdr", "KmeansTest_T1UCharRaw.nii.gz", "head.mha" })
  {
    Succeed("lamino filter median --radius 0 --overwrite \"$LAMINO_TEST_DATA/images/" + name + "\" same.mha");
    const auto original = ReadVolume(GetEnvironment("LAMINO_TEST_DATA") + "/images/" + name);
    const auto same = ReadVolume("same.mha");
    EXPECT_EQ(Compare(*same, *original), 0) << name;
    EXPECT_THAT(GetPosition(*same, { { 9, 8, 7 } }),
                ::testing::Pointwise(::testing::DoubleNear(1e-6), GetPosition(*original, { { 9, 8, 7 } })));
  }
}

} // namespace
} // namespace lamino::testing
