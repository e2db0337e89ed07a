#include "laminoKernel.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"
#include "laminoTransfer.h"

#include <future>

namespace lamino::testing
{
namespace
{

class Program : public InScratchFolder
{
protected:
  static Device::Pointer OpenAgain()
  {
    return OpenVariant([](DeviceInfo &) {});
  }

  /** Runs a kernel that stores `value`, and returns how many programs the device has compiled. */
  static std::size_t StoreValue(const Device::Pointer & device, float value)
  {
    auto source = ProgramSource::Text(
      "store", "kernel void store(global float * out) { if (get_global_id(0) == 0) *out = VALUE; }");
    const Buffer buffer(device, sizeof(float));
    Kernel(device, source.DefineFloat("VALUE", value), "store").Run({ 1 }, buffer);
    float result = 0;
    Download(buffer, &result, ByteBox::Whole(sizeof result));
    EXPECT_EQ(result, value);
    return device->GetStatistics().compilations;
  }

  ScopedVariable m_Cache{ "LAMINO_CACHE_DIR", std::filesystem::absolute("cache") };
};

TEST_F(Program, IsCompiledOncePerSpecialisationAndThenComesFromDisk)
{
  const auto device = OpenAgain();
  EXPECT_EQ(StoreValue(device, 0.1F), 1U);
  EXPECT_EQ(StoreValue(device, 0.1F), 1U);
  EXPECT_EQ(StoreValue(device, std::nextafter(0.1F, 1.0F)), 2U);
  EXPECT_EQ(StoreValue(OpenAgain(), 0.1F), 0U);
}

TEST_F(Program, SurvivesADamagedCache)
{
  StoreValue(OpenAgain(), 1);
  const std::string file = "cache/" + ListFolder("cache").at(0);
  const std::string intact = ReadText(file);
  std::string flipped = intact;
  flipped[flipped.size() / 2] ^= 1;
  for (const std::string & damaged : { std::string(), intact.substr(0, intact.size() / 2), flipped })
  {
    WriteText(file, damaged);
    EXPECT_EQ(StoreValue(OpenAgain(), 1), 1U);
    EXPECT_EQ(StoreValue(OpenAgain(), 1), 0U);
  }
}

TEST_F(Program, SurvivesConcurrentWriters)
{
  std::vector<std::future<std::size_t>> writers(4);
  for (auto & writer : writers)
    writer = std::async(std::launch::async, StoreValue, OpenAgain(), 2.0F);
  for (auto & writer : writers)
    writer.get();
  EXPECT_EQ(ListFolder("cache").size(), 1U);
  EXPECT_EQ(StoreValue(OpenAgain(), 2), 0U);
}

TEST_F(Program, SurvivesACacheThatCannotBeWritten)
{
  WriteText("cache", "A file, where a folder is needed");
  EXPECT_EQ(StoreValue(OpenAgain(), 3), 1U);
}

TEST_F(Program, ComesFromTheKernelPathWhenThatIsSet)
{
  const ScopedVariable path("LAMINO_KERNEL_PATH", ".");
  const auto build = [] { Kernel(Device::GetDefault(), ProgramSource::Library("Scale.cl"), "replacement"); };
  EXPECT_THAT(GetError(build), HasSubstr("LAMINO_KERNEL_PATH"));
  WriteText("Scale.cl", "\xEF\xBB\xBFkernel void replacement(global int * out) { *out = 1; }\r\n");
  EXPECT_EQ(GetError(build), "no error");
}

TEST_F(Program, FailsWithTheCompilersLog)
{
  const auto source = ProgramSource::Text("my \"own\".cl", "\nkernel void broken() { misspelt_name = 1; }");
  EXPECT_THAT(GetError([&] { Kernel(Device::GetDefault(), source, "broken"); }),
              ::testing::AllOf(HasSubstr("misspelt_name"), HasSubstr("my \"own\".cl")));
}

TEST_F(Program, NamesTheKernelAndSizesOfAFailedLaunch)
{
  Kernel kernel(Device::GetDefault(), ProgramSource::Library("Scale.cl"), "scale");
  EXPECT_THAT(GetError([&] { kernel.RunShaped({ 30 }, { 8, 1, 1 }); }),
              HasSubstr("scale on 32x1x1 work-items in groups of 8x1x1"));
}

} // namespace
} // namespace lamino::testing
