// What a CorrectedScan tells about its files. Testing/Scans shows what it does to volumes.
#include "laminoCorrectedScan.h"
#include "laminoHDF5.h"
#include "laminoTestFiles.h"
#include "laminoTestHarness.h"

namespace lamino::testing
{
namespace
{

class CorrectedScanOfNXtomo : public InScratchFolder
{
protected:
  /** A flat and eight views of 20 x 4 pixels, of which `saturated` per view are. */
  static CorrectedScan Open(const std::map<std::string, double> & fields, std::size_t saturated = 0)
  {
    std::filesystem::remove("s.nx");
    std::vector<std::uint16_t> frames(std::size_t{ 9 } * 80, 1000);
    for (std::size_t view = 1; view < 9; ++view)
      std::fill_n(&frames[view * 80], saturated, 65535);
    std::vector<double> keys(9);
    keys[0] = 1;
    {
      const auto file = HDF5Object::CreateFile("s.nx", "s.nx");
      const auto write = [&](const std::string & name, const HDF5Object::Index & shape, const auto * values) {
        file.CreateDataset("entry/instrument/detector/" + name, typeid(*values), shape)
          .Write(typeid(*values), HDF5Object::Index(shape.size()), shape, values);
      };
      write("data", { 9, 4, 20 }, frames.data());
      write("image_key", { 9 }, keys.data());
      for (const auto & [name, value] : fields)
        write(name, { 1 }, &value);
    }
    ScanOptions options;
    options.path = "s.nx";
    options.angles.range = { 0, 360 };
    return { options, {} };
  }
};

TEST_F(CorrectedScanOfNXtomo, GivesTheHintsForHalfAcquisition)
{
  EXPECT_EQ(Open({}).GetCenterHint(), std::nullopt);
  EXPECT_EQ(Open({ { "estimated_cor_from_motor", -6 } }).GetCenterHint(), 3.5);
  EXPECT_EQ(Open({ { "x_rotation_axis_pixel_position", 6 }, { "x_flipped", 1 } }).GetCenterHint(), 3.5);
  EXPECT_EQ(Open({ { "x_rotation_axis_pixel_position", 17 } }).GetCenterHint(), 17);
  EXPECT_EQ(Open({ { "x_rotation_axis_pixel_position", 300 } }).GetCenterHint(), std::nullopt);
  EXPECT_FALSE(Open({}).StatesHalfAcquisition());
  EXPECT_TRUE(Open({ { "half_acquisition", 1 } }).StatesHalfAcquisition());
}

TEST_F(CorrectedScanOfNXtomo, WarnsOfSaturationAndRefusesMostlyBadPixels)
{
  EXPECT_THAT(Open({}).GetWarnings(), ::testing::IsEmpty());
  EXPECT_THAT(Open({}, 8).GetWarnings(), ::testing::ElementsAre(HasSubstr("10% of the pixels are saturated")));
  EXPECT_THAT(GetError([] { Open({ { "saturation_value", 1000 } }); }), HasSubstr("no usable pixel"));
}

} // namespace
} // namespace lamino::testing
