#include "ScanFixture.h"
#include "laminoArithmetic.h"
#include "laminoReconstruction.h"
#include "laminoTestPipelines.h"
#include "laminoVolumeGrid.h"
#include "laminoWorkShares.h"

#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>

#include <numeric>

namespace lamino::testing
{
namespace
{

using ReconstructCommand = WithScan;

/** What rounding to 50,000 counts leaves of the exact line integrals. */
constexpr double CountingError = 1e-3;

TEST_F(ReconstructCommand, GivesTheVolumeOfTheLibraryWithEveryOption)
{
  Succeed("lamino simulate s.h5 --overwrite --phantom board --width 64 --height 48 --views 90 --tilt -25 --roll 2 "
          "--center 33.25");
  const auto summary =
    Succeed("lamino reconstruct s.h5 -o v.mha --tilt -25 --roll 2 --center 33.25 --center-row 22 --size 30,20,9 "
            "--offset -4,2.5,1 --voxel-size 1.5,1,0.5 --filter hann --preview v.png");
  EXPECT_THAT(summary, HasSubstr("30 x 20 x 9 voxels"));
  EXPECT_THAT(summary, HasSubstr(Device::GetDefault()->GetInfo().name));

  auto setup = MakeSetup({ { 64, 48, 90 } }, -25, 2);
  setup.center = 33.25;
  const auto views = ProjectPhantom(MakeBoardPhantom(64), setup, { { 64, 48 } });
  setup.centerRow = 22;
  auto fbp = MakeFbp(views, setup, MakeVolumeGrid({ { 30, 20, 9 } }, { 1.5, 1, 0.5 }, { -4, 2.5, 1 }));
  fbp->SetWindow(RampWindow::Hann);
  const auto volume = ReadVolume("v.mha");
  EXPECT_LT(Compare(*volume, *testing::Run(fbp)), CountingError);
  EXPECT_EQ(GetPosition(*volume, { { 0, 0, 0 } }), (Point{ -25.75, -7, -1 }));
}

TEST_F(ReconstructCommand, KeepsLengthsInPixelsUnlessTheyEndInMm)
{
  const auto perPixel = Reconstruct("--voxel-size 2 --offset 4,0,-2 --quiet");
  EXPECT_EQ(m_Summary, "");
  EXPECT_EQ(perPixel->GetBufferedRegion().GetSize(), (Image::SizeType{ { 32, 32, 8 } }));
  for (const std::string lengths : { "--voxel-size 2 --offset 4,0,-2", "--voxel-size 0.5mm --offset 1,0,-0.5mm",
                                     "--voxel-size 2 --offset 1mm,0mm,-0.5mm" })
  {
    const auto perMillimetre = Reconstruct("--pixel-size 0.25 " + lengths);
    EXPECT_LT(CompareByIndex(*perMillimetre, [&](const auto & at) { return 4 * perPixel->GetPixel(at); }), 1e-6)
      << lengths;
    EXPECT_EQ(GetPosition(*perMillimetre, { { 0, 0, 0 } }), (Point{ -6.75, -7.75, -2.25 }));
  }
}

TEST_F(ReconstructCommand, ReadsEveryStoredType)
{
  const auto expected = Reconstruct();
  for (const hid_t type : { H5T_STD_U16BE, H5T_STD_I32LE, H5T_STD_U64LE, H5T_IEEE_F32BE, H5T_IEEE_F64LE })
  {
    Edit("data", [](Dataset &) {}, type);
    EXPECT_LT(Compare(*Reconstruct(), *expected), 1e-6);
  }
}

TEST_F(ReconstructCommand, ReadsAnglesInRadiansAndSingleReferenceFrames)
{
  const auto expected = Reconstruct();
  Edit(
    "theta", [](Dataset & angles) { std::ranges::transform(angles.values, angles.values.begin(), Radians); },
    H5T_IEEE_F64LE, "Rad");
  for (const char * name : { "data_white", "data_dark" })
    Edit(name, [](Dataset & frames) { frames.shape.erase(frames.shape.begin()); });
  EXPECT_LT(Compare(*Reconstruct(), *expected), 1e-6);
}

TEST_F(ReconstructCommand, TakesLineIntegrals)
{
  const auto expected = Reconstruct();
  const auto views = ProjectPhantom(MakeBallsPhantom(64), MakeSetup({ { 64, 48, 90 } }, 30), { { 64, 48 } });
  Edit("data", [&](Dataset & data) {
    data.values = Stack(*views).values;
    data.values[70] = NAN;
  });
  Dataset::Remove("s.h5", "/exchange/data_white");
  EXPECT_LT(Compare(*Reconstruct("--line-integrals"), *expected), CountingError);
  EXPECT_THAT(m_Summary, HasSubstr("Replaced: 1 bad"));
}

TEST_F(ReconstructCommand, ReplacesAndCountsBadPixelsWithoutStreaks)
{
  const auto expected = Reconstruct();
  const std::size_t frame = 64UL * 48;
  const std::size_t deadPixel = 24 * 64 + 4;
  Edit("data", [&](Dataset & data) {
    std::size_t view = 0;
    for (const double value : { 0.0, -7.0, double{ NAN }, HUGE_VAL })
      data.values[(view += 20) * frame + 24UL * 64 + 30] = value;
  });
  const auto darks = Dataset::Read("s.h5", "/exchange/data_dark");
  Edit("data_white", [&](Dataset & flats) {
    for (std::size_t index = deadPixel; index < flats.values.size(); index += frame)
      flats.values[index] = darks.values[index];
  });
  EXPECT_LT(Compare(*Reconstruct(), *expected), 0.01);
  EXPECT_THAT(m_Summary, HasSubstr("Replaced: 94 bad"));
}

TEST_F(ReconstructCommand, LeavesOutBlankViewsAndCountsAcrossBatches)
{
  const auto expected = Reconstruct("--center 31.5");
  // Three blank views follow each real one.
  Succeed("lamino simulate s.h5 --overwrite --width 64 --height 48 --views 360");
  Edit("data", [](Dataset & data) {
    for (std::size_t index = 0; index < data.values.size(); ++index)
      data.values[index] *= index / (64 * 48) % 4 == 0 ? 1 : 0;
  });
  m_Summary = Succeed("lamino reconstruct s.h5 --tilt 30 --center 31.5 -o v.nrrd --overwrite 2>&1");
  EXPECT_LT(Compare(*ReadVolume("v.nrrd"), *expected), 1e-5);
  EXPECT_THAT(m_Summary, HasSubstr("lamino: warning: 270 blank views"));
  EXPECT_THAT(m_Summary, HasSubstr("Replaced: 829440 bad pixels of 1105920\nLeft out: 270 blank views"));
}

TEST_F(ReconstructCommand, LeavesOutFlatsTakenWithTheShutterClosed)
{
  const auto expected = Reconstruct();
  Edit("data_white", [](Dataset & flats) { std::fill_n(flats.values.begin(), 5 * 64 * 48, 112); });
  EXPECT_LT(Compare(*Reconstruct(), *expected), 1e-6);
}

TEST_F(ReconstructCommand, MatchesAPipelineBehindAReaderThatCannotStream)
{
  const auto setup = MakeSetup({ { 64, 48, 150 } }, 30);
  const auto views = ProjectPhantom(MakeBallsPhantom(64), setup, { { 64, 48 } });
  itk::WriteImage(views, "views.nrrd");
  auto reader = itk::ImageFileReader<Image>::New();
  reader->SetFileName("views.nrrd");
  const auto grid = MakeVolumeGrid({ { 20, 20, 3 } });
  EXPECT_EQ(
    Compare(*testing::Run(MakeFbp(reader->GetOutput(), setup, grid)), *testing::Run(MakeFbp(views, setup, grid))), 0);
}

TEST_F(ReconstructCommand, GivesTheSameVolumeInWorkGroupsOf16)
{
  EXPECT_LT(Compare(*Reconstruct("--device portable", "POCL_MAX_WORK_GROUP_SIZE=16"), *Reconstruct()), 1e-5);
}

TEST_F(ReconstructCommand, WorksInAHomeThatCannotBeWritten)
{
  // Permissions do not bind root, but nobody can make a folder inside a file.
  const auto expected = Reconstruct();
  EXPECT_EQ(Compare(*Reconstruct("", "env -u XDG_CACHE_HOME -u POCL_CACHE_DIR -u LAMINO_CACHE_DIR HOME=\"$PWD/s.h5\""),
                    *expected),
            0);
}

TEST_F(ReconstructCommand, MakesAVolumeLargerThanTheDeviceInSlabs)
{
  const auto expected = Reconstruct("--size 128,128,48 --center 31.5");
  Reconstruction::Options options;
  options.axis.center = 31.5;
  options.scan.path = "s.h5";
  options.output = "slabs.h5";
  options.axis.tilt = Radians(30);
  options.size = { { 128, 128, 48 } };
  std::vector<double> progress;
  const auto small = OpenVariant([](DeviceInfo & info) { info.maxAllocation = 1U << 20U; });
  EXPECT_EQ(Reconstruction(options).Run({ small }, [&](double fraction) { progress.push_back(fraction); }).passes, 1U);
  EXPECT_LT(Compare(*ReadVolume("slabs.h5"), *expected), 1e-5);
  EXPECT_TRUE(std::ranges::is_sorted(progress));

  // As on a GPU, so many batches are read into pinned memory.
  options.overwrite = true;
  options.memory.device = 1U << 20U;
  const auto separate = OpenVariant([](DeviceInfo & info) { info.sharesHostMemory = false; });
  EXPECT_GT(Reconstruction(options).Run({ separate }).passes, 10U);
  EXPECT_LT(Compare(*ReadVolume("slabs.h5"), *expected), 1e-5);
}

TEST_F(ReconstructCommand, SharesTheSlicesAmongDevicesThatACallerOpens)
{
  const auto expected = Reconstruct("--size 64,64,21");
  Reconstruction::Options options;
  options.scan.path = "s.h5";
  options.output = "shared.h5";
  options.axis.tilt = Radians(30);
  options.size = { { 64, 64, 21 } };
  const auto report =
    Reconstruction(options).Run({ OpenVariant([](DeviceInfo &) {}), OpenVariant([](DeviceInfo &) {}) });
  using ::testing::Pair;
  EXPECT_THAT(report.shares, ::testing::ElementsAre(Pair(::testing::_, 11), Pair(::testing::_, 10)));
  EXPECT_EQ(report.passes, 2U);
  EXPECT_LT(Compare(*ReadVolume("shared.h5"), *expected), 1e-5);
}

TEST(WorkShares, FollowTheSpeedsAndLeaveOutAFarSlowerDevice)
{
  using ::testing::ElementsAre;
  EXPECT_THAT(ShareSlices(300, { 2, 1 }), ElementsAre(200, 100));
  EXPECT_THAT(ShareSlices(300, { 1, 4.1, 1.02 }), ElementsAre(50, 200, 50));
  EXPECT_THAT(ShareSlices(512, { 20, 2600, 2650 }), ElementsAre(0, 256, 256));
  EXPECT_THAT(ShareSlices(1, { 1, 1, 1 }), ElementsAre(0, 1, 0));
}

TEST_F(ReconstructCommand, ShowsProgressOnATerminal)
{
  Succeed("lamino simulate s.h5 --overwrite --width 200 --height 100 --views 1000");
  EXPECT_THAT(Succeed("script -qec 'lamino reconstruct s.h5 --tilt 30 -o v.h5' /dev/null </dev/null"),
              ::testing::ContainsRegex("#+ *\\] +[0-9]+% [0-9]+:[0-9]+ left"));
}

using SimulateCommand = InScratchFolder;

TEST_F(SimulateCommand, AddsPoissonNoiseAtAnyNumberOfPhotons)
{
  for (const double photons : { 400.0, 1e6 })
  {
    Succeed("lamino simulate s.h5 --overwrite --width 32 --views 2 --photons " + std::to_string(photons));
    const auto flats = Dataset::Read("s.h5", "/exchange/data_white").values;
    constexpr std::size_t frame = 32UL * 32;
    double squares = 0;
    for (std::size_t index = frame; index < flats.size(); ++index)
      squares += std::pow(flats[index] - flats[index - frame], 2);
    EXPECT_NEAR(squares / static_cast<double>(flats.size() - frame) / 2 / photons, 1, 0.05);
    EXPECT_NEAR((std::accumulate(flats.begin(), flats.end(), 0.0) / static_cast<double>(flats.size()) - 100) / photons,
                1, 0.01);
  }
}

using DevicesCommand = InScratchFolder;

TEST_F(DevicesCommand, MarksTheDeviceThatTheEnvironmentChooses)
{
  const std::string listing =
    Succeed("cp /etc/OpenCL/vendors/pocl.icd . && env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD/\" "
            "POCL_DEVICES='pthread pthread' LAMINO_DEVICE=1 lamino devices");
  EXPECT_THAT(listing, ::testing::ContainsRegex("^  0: .*\n\\* 1: "));
}

TEST_F(DevicesCommand, SkipsABrokenPlatformAndSaysWhatToInstallWithoutAny)
{
  std::filesystem::create_directory("vendors");
  const std::string command = "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD/vendors/\" lamino devices";
  ExpectRefusal(command, "pocl-opencl-icd");
  const auto driver = GetProgramFolder() / "../lib/liblamino_broken_driver.so";
  ASSERT_TRUE(std::filesystem::exists(driver));
  WriteText("vendors/broken.icd", driver.string());
  WriteText("vendors/missing.icd", "libmissing.so");
  ExpectRefusal(command, "pocl-opencl-icd");
  std::filesystem::copy("/etc/OpenCL/vendors/pocl.icd", "vendors");
  EXPECT_THAT(Succeed("OCL_ICD_PLATFORM_SORT=none " + command), HasSubstr("* 0: "));
}

} // namespace
} // namespace lamino::testing
