#include "ScanFixture.h"
#include "laminoArithmetic.h"

namespace lamino::testing
{
namespace
{

class BadInput : public WithScan
{
protected:
  static void ExpectScanRefused(const std::string & cause)
  {
    ExpectRefusal("lamino reconstruct s.h5 --tilt 30 -o v.h5 --preview v.png", cause);
  }
};

TEST_F(BadInput, InOptions)
{
  const std::vector<std::pair<std::string, std::string>> cases{
    { "", "--tilt is required" },
    { "--tilt ''", "--tilt" },
    { "--tilt 90", "between -90 and 90" },
    { "--tilt -90", "between -90 and 90" },
    { "--tilt nan", "between -90 and 90" },
    { "--tilt 30,5", "--tilt" },
    { "--tilt 30 --center inf", "centre is inf" },
    { "--tilt 30 --center ''", "--center" },
    { "--tilt 30 --roll ''", "--roll" },
    { "--tilt 30 --center 1011.5", "No view sees" },
    { "--tilt 30 --voxel-size 1e9 --size 3,3,3", "past the limit" },
    { "--tilt 30 --size 10,0,10", "10 x 0 x 10" },
    { "--tilt 30 --size 10,-1,10", "'-1' is not a number of voxels" },
    { "--tilt 30 --size 10,10", "three values" },
    { "--tilt 30 --size 1000000,1000000,1000000", "its disk has only" },
    { "--tilt 30 --size 4294967296,4294967296,1", "each axis must have" },
    { "--tilt 30 --voxel-size 0", "voxel size is 0" },
    { "--tilt 30 --voxel-size 0,5", "one or three values" },
    { "--tilt 30 --voxel-size 2um", "'2um' is not a length" },
    { "--tilt 30 --voxel-size 1mm", "--pixel-size" },
    { "--tilt 30 --offset 1mm,2,3", "mixes units" },
    { "--tilt 30 --offset 1,,3", "is not a length" },
    { "--tilt 30 --pixel-size -1", "pixel size is -1" },
    { "--tilt 30 --filter sharp", "shepp-logan" },
    { "--tilt 30 --device nonesuch", "No OpenCL device matches" },
    { "--tilt 30 --preview v.jpg", "must end in .png" }
  };
  for (const auto & [options, cause] : cases)
    ExpectRefusal("lamino reconstruct s.h5 -o v.h5 " + options, cause);
  ExpectRefusal("lamino simulate t.h5 --tilt 90", "between -90 and 90");
  ExpectRefusal("lamino simulate t.h5 --tilt ''", "--tilt");
  ExpectRefusal("lamino simulate t.h5 --views 0", "--views");
  ExpectRefusal("lamino simulate t.h5 --photons -1", "photons");
  ExpectRefusal("lamino simulate t.tif", "must end in .h5");
}

TEST_F(BadInput, InTheOutputsName)
{
  const std::string scan = ReadText("s.h5");
  WriteText("old.tif", "earlier");
  std::filesystem::create_symlink("s.h5", "link.h5");
  const std::vector<std::pair<std::string, std::string>> cases{ { "v.raw", "names no format" },
                                                                { "slices", "names no format" },
                                                                { "nowhere/v.h5", "does not exist" },
                                                                { "old.tif", "--overwrite" },
                                                                { "old.tif/ --overwrite", "Cannot write" },
                                                                { "./ --overwrite", "working folder" },
                                                                { "s.h5 --overwrite", "the scan itself" },
                                                                { "link.h5 --overwrite", "the scan itself" },
                                                                { "v.nii --size 40000,1,1", "NIfTI" } };
  for (const auto & [output, cause] : cases)
    ExpectRefusal("lamino reconstruct s.h5 --tilt 30 -o " + output, cause);
  ExpectRefusal("lamino simulate s.h5", "--overwrite");
  EXPECT_EQ(ReadText("old.tif"), "earlier");
  EXPECT_EQ(ReadText("s.h5"), scan);
}

TEST_F(BadInput, FileThatIsCutOffForeignOrMissing)
{
  std::filesystem::resize_file("s.h5", 300000);
  ExpectScanRefused("cut off");
  WriteText("s.h5", "angle,counts\n");
  ExpectScanRefused("not an HDF5 file");
  std::filesystem::remove("s.h5");
  ExpectScanRefused("No such file");
}

TEST_F(BadInput, MissingDatasets)
{
  for (const auto & [name, cause] : { std::pair("data_white", "--line-integrals"), std::pair("theta", "has no angles"),
                                      std::pair("data", "has no projections") })
  {
    Dataset::Remove("s.h5", std::string("/exchange/") + name);
    ExpectScanRefused(cause);
  }
}

TEST_F(BadInput, ShapesThatDisagree)
{
  Edit("data_dark", [](Dataset & darks) { std::swap(darks.shape[1], darks.shape[2]); });
  ExpectScanRefused("darks are 48 x 64 pixels, but the views are 64 x 48");
  Dataset::Remove("s.h5", "/exchange/data_dark");
  Edit("theta", [](Dataset & angles) { --angles.shape[0]; });
  ExpectScanRefused("89 angles for 90 views");
  Edit("data", [](Dataset & views) { views = { { 90, 1000000, 1000000 }, {} }; });
  ExpectScanRefused("past the limit");
  Dataset{ { 90, 48, 64 }, {} }.Write("s.h5", "/exchange/data");
  ExpectScanRefused("never written");
  Dataset{ { 0, 48, 64 }, {} }.Write("s.h5", "/exchange/data");
  ExpectScanRefused("at least one view");
}

TEST_F(BadInput, DoubtfulAngles)
{
  Edit("theta", [](Dataset & angles) { std::ranges::transform(angles.values, angles.values.begin(), Radians); });
  ExpectScanRefused("may be in radians");
  Edit("theta", [](Dataset & angles) { angles.values[3] = NAN; }, H5T_NATIVE_DOUBLE, "rad");
  ExpectScanRefused("angle of view 3");
  Edit("theta", [](Dataset & angles) { angles.values[3] = 0.2; }, H5T_NATIVE_DOUBLE, "mm");
  ExpectScanRefused("unit 'mm'");
  Edit("theta", [](Dataset & angles) { std::fill(angles.values.begin() + 60, angles.values.end(), 0); });
  ExpectScanRefused("last 30 angles");
  Edit("theta", [](Dataset & angles) { angles.values.assign(90, 0); });
  ExpectScanRefused("not recorded");
}

TEST_F(BadInput, ScanWithoutAnyUsablePixel)
{
  Edit("data", [](Dataset & views) { std::ranges::fill(views.values, 0.5); });
  ExpectScanRefused("no usable pixel");
}

TEST_F(BadInput, WriteThatIsCutShort)
{
  // The run before it fills the kernel caches, which the limit would hit too.
  Reconstruct("--size 256,256,16");
  const std::string limited = "prlimit --fsize=4194304 lamino reconstruct s.h5 --tilt 30 ";
  for (const char * name : { "w.h5", "w.tif", "w.nrrd" })
    ExpectRefusal(limited + "--size 256,256,16 -o " + name, name);
  ExpectRefusal(limited + "--size 1024,1024,1 -o w/", "w/");
  // These formats' own libraries print a line too.
  for (const char * name : { "w.mha", "w.nii" })
  {
    EXPECT_EQ(RunShell(limited + "--size 256,256,16 -o " + name).status, 1);
    EXPECT_THAT(ListFolder(), ::testing::ElementsAre("s.h5", "v.nrrd"));
  }
}

TEST_F(BadInput, Interruption)
{
  // The summary's first lines come once the output is pending.
  ExpectRefusal("sh -c 'echo $$; exec lamino reconstruct s.h5 --tilt 30 --size 1024,1024,64 -o v.h5' | (read pid; read "
                "line; kill $pid; cat; false)",
                "Interrupted");
}

} // namespace
} // namespace lamino::testing
