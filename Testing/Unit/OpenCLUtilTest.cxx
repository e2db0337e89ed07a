#include "laminoDeviceInfo.h"
#include "laminoProgramSource.h"
#include "laminoTestHarness.h"
#include "laminoVendorQuirks.h"

#include <complex>

namespace lamino::testing
{
namespace
{

TEST(OpenCLUtil, HasABlockSizePerDimension)
{
  EXPECT_EQ(OpenCLGetLocalBlockSize(1), 256);
  EXPECT_EQ(OpenCLGetLocalBlockSize(2), 16);
  EXPECT_EQ(OpenCLGetLocalBlockSize(3), 4);
  for (const unsigned int dimension : { 0, 4 })
    EXPECT_THAT(GetError([&] { OpenCLGetLocalBlockSize(dimension); }), HasSubstr("1, 2 or 3"));
}

TEST(OpenCLUtil, ReducesShapesToTheLimits)
{
  EXPECT_EQ(ReduceWorkGroupShape({ 16, 16, 1 }, 1024, { 1024, 1024, 64 }), (WorkShape{ 16, 16, 1 }));
  EXPECT_EQ(ReduceWorkGroupShape({ 16, 16, 1 }, 128, { 1024, 1024, 64 }), (WorkShape{ 16, 8, 1 }));
  EXPECT_EQ(ReduceWorkGroupShape({ 4, 4, 4 }, 1024, { 1024, 1, 1 }), (WorkShape{ 4, 1, 1 }));
  EXPECT_EQ(ReduceWorkGroupShape({ 256, 1, 1 }, 1, { 1, 1, 1 }), (WorkShape{ 1, 1, 1 }));
}

TEST(OpenCLUtil, NamesTypesBySizeAndSignedness)
{
  EXPECT_EQ(GetTypename(typeid(signed char)), "char");
  EXPECT_EQ(GetTypename(typeid(char)), std::is_signed_v<char> ? "char" : "uchar");
  EXPECT_EQ(GetTypename(typeid(std::uint16_t)), "ushort");
  EXPECT_EQ(GetTypename(typeid(std::int32_t)), "int");
  EXPECT_EQ(GetTypename(typeid(long long)), "long");
  EXPECT_EQ(GetTypename(typeid(std::uint64_t)), "ulong");
  std::ostringstream stream;
  GetTypenameInString(typeid(float), stream);
  EXPECT_EQ(stream.str(), "float\n");
  for (const auto * type : { &typeid(bool), &typeid(long double), &typeid(std::complex<float>) })
    EXPECT_THAT(GetError([&] { GetTypename(*type); }), HasSubstr("no OpenCL equivalent"));
}

TEST(OpenCLUtil, InjectsThe64BitPragmaOnlyForDouble)
{
  EXPECT_THAT(Get64BitPragma(), HasSubstr("cl_khr_fp64 : enable"));
  EXPECT_THAT(ProgramSource::Text("", "").DefineType("T", typeid(double)).Assemble(), HasSubstr(Get64BitPragma()));
  EXPECT_THAT(ProgramSource::Text("", "").DefineType("T", typeid(std::int64_t)).Assemble(),
              ::testing::Not(HasSubstr("fp64")));
}

std::vector<DeviceInfo> MakeDevices()
{
  const auto make = [](const char * name, bool isGpu, bool sharesHostMemory, std::size_t memory) {
    DeviceInfo info;
    info.name = name;
    info.isGpu = isGpu;
    info.sharesHostMemory = sharesHostMemory;
    info.globalMemory = memory;
    return info;
  };
  return { make("Big CPU", false, true, 512), make("Integrated", true, true, 64), make("Radeon 7600", true, false, 8),
           make("RTX 4090", true, false, 24) };
}

TEST(DeviceChoice, PrefersTheBestGpuInAnyOrder)
{
  auto devices = MakeDevices();
  for (std::size_t turn = 0; turn < devices.size(); ++turn)
  {
    std::rotate(devices.begin(), devices.begin() + 1, devices.end());
    const auto ranked = MatchDevices(devices, "");
    EXPECT_EQ(ranked.front().name, "RTX 4090");
    EXPECT_EQ(ranked.back().name, "Big CPU");
  }
}

TEST(DeviceTraits, GiveRusticlsGpusTheLocalMemoryThatItDenies)
{
  DeviceInfo info;
  info.platform = "rusticl";
  EXPECT_FALSE(HasFastLocalMemory(info, CL_GLOBAL));
  info.isGpu = true;
  EXPECT_TRUE(HasFastLocalMemory(info, CL_GLOBAL));
  info.platform = "ARM Platform";
  EXPECT_FALSE(HasFastLocalMemory(info, CL_GLOBAL));
  EXPECT_TRUE(HasFastLocalMemory(info, CL_LOCAL));
}

TEST(DeviceChoice, TakesAnIndexOrPartOfAName)
{
  EXPECT_EQ(MatchDevices(MakeDevices(), "0").front().name, "Big CPU");
  EXPECT_EQ(MatchDevices(MakeDevices(), "RADEON").front().name, "Radeon 7600");
  EXPECT_EQ(MatchDevices(MakeDevices(), "7600").front().name, "Radeon 7600");
  EXPECT_THAT(GetError([] { MatchDevices(MakeDevices(), "4"); }), HasSubstr("3: RTX 4090"));
}

} // namespace
} // namespace lamino::testing
