// Other work-group shapes and other locales than the usual ones.
#include "laminoArithmetic.h"
#include "laminoImageFile.h"
#include "laminoReconstruction.h"
#include "laminoTestHarness.h"
#include "laminoTestWindows.h"
#include "laminoTrials.h"
#include "laminoTuner.h"

namespace lamino::testing
{
namespace
{

using Tuning = InScratchFolder;

TEST_F(Tuning, StoresShapesThatLaterDevicesUseUntilTheCacheIsDamaged)
{
  const ScopedVariable cache("LAMINO_CACHE_DIR", ".");
  const std::string label = Device::GetDefault()->GetInfo().GetLabel();
  const TunedShapes shapes{ { "median", { 16, 2, 1 } }, { "ramp", { 1024, 1, 1 } } };
  StoreTunedShapes(label, shapes);
  EXPECT_EQ(Device::Open()->GetInfo().GetShape("ramp", {}), shapes.at("ramp"));
  EXPECT_THAT(Succeed("lamino devices"), HasSubstr(", tuned"));
  EXPECT_TRUE(LoadTunedShapes("another device").empty());
  Succeed("lamino tune --reset");
  EXPECT_TRUE(LoadTunedShapes(label).empty());
  StoreTunedShapes(label, shapes);
  Succeed("sed -i 's/16 2/16 0/' *.bin");
  EXPECT_TRUE(LoadTunedShapes(label).empty());
}

TEST(DefaultDevice, CanBeReplacedForAllFiltersThatHaveNone)
{
  const auto usual = Device::GetDefault();
  const auto other = std::make_shared<Device>(usual->GetInfo());
  Device::SetDefault(other);
  TrialMaker{ nullptr, { { 9, 9, 2 } }, 1 }.Binning().filter->Update();
  Device::SetDefault(usual);
  EXPECT_EQ(other->GetStatistics().uploads, 1U);
  EXPECT_EQ(other->GetStatistics().downloads, 2U);
}

using TunedShapesOnDevice = OnBothDevices;

TEST_P(TunedShapesOnDevice, GiveTheSameResults)
{
  const auto device = std::make_shared<Device>(m_Device->GetInfo());
  device->SetTunedShapes({ { "backprojection", { 32, 8, 1 } },
                           { "backprojection-2d", { 16, 16, 1 } },
                           { "projection", { 32, 1, 1 } },
                           { "projection-tiles", { 32, 4, 1 } },
                           { "median", { 256, 1, 1 } },
                           { "convolution", { 64, 1, 1 } },
                           { "convolution-by-axis", { 16, 4, 1 } } });
  const TrialMaker maker{ device, { { 43, 41, 35 } }, 37 };
  for (const Trial & trial : { maker.Backprojection(0, false), maker.Backprojection(0.1, true),
                               maker.FanBackprojection(), maker.Median(1), maker.Convolution(3) })
    EXPECT_LT(std::apply(MeasureError, trial.Sample()), 1e-5) << trial.filter->GetNameOfClass();
  for (const Trial & trial : { maker.Projection(0.5), maker.PlaneProjection() })
    EXPECT_LT(std::apply(MeasureError, trial.Sample()), 0.02);
}

INSTANTIATE_TEST_SUITE_P(As, TunedShapesOnDevice, ::testing::Bool(), OnBothDevices::Name);

TEST_F(Tuning, KeepsOnlyShapesThatItFoundFaster)
{
  const auto device = std::make_shared<Device>(Device::GetDefault()->GetInfo());
  TunedShapes reported;
  std::size_t kernels = 0;
  const auto take = [&](const TuningResult & result) {
    ++kernels;
    EXPECT_EQ(result.speedUp > 1.05, result.shape.has_value()) << result.kernel;
    if (result.shape)
      reported[result.kernel] = *result.shape;
  };
  const TunedShapes tuned = TuneDevice(device, take, 0);
  EXPECT_EQ(kernels, device->GetInfo().hasFastLocalMemory ? 7U : 8U);
  EXPECT_EQ(tuned, reported);
  EXPECT_EQ(device->GetInfo().tunedShapes, tuned);
}

using DecimalComma = InScratchFolder;

TEST_F(DecimalComma, ChangesNoKernelAndNoFile)
{
  Succeed("lamino simulate s.h5 --width 1030 --height 4 --views 6 && localedef -i de_DE -f UTF-8 ./de_DE.UTF-8");
  const ScopedVariable path("LOCPATH", std::filesystem::current_path());
  const auto write = [](const std::string & name) {
    Reconstruction::Options options;
    options.scan.path = "s.h5";
    options.scan.pixelSize = 0.0125;
    options.axis.tilt = Radians(12.5);
    options.axis.center = 514.25;
    options.size = { { 1030, 3, 2 } };
    options.output = name;
    // A device of its own compiles and plans again.
    Reconstruction(options).Run({ std::make_shared<Device>(Device::GetDefault()->GetInfo()) });
    return ReadText(name);
  };
  for (const std::string extension : { ".nrrd", ".mha", ".nii", ".tif" })
  {
    const std::string expected = write("c" + extension);
    std::locale::global(std::locale("de_DE.UTF-8"));
    EXPECT_TRUE(write("de" + extension) == expected) << extension;
    EXPECT_NEAR(ImageFile("de" + extension).GetSpacing()[0], 0.0125, 1e-8) << extension;
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
    EXPECT_EQ(std::locale().name(), "de_DE.UTF-8");
    std::locale::global(std::locale::classic());
  }
}

} // namespace
} // namespace lamino::testing
