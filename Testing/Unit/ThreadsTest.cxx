// What threads share: buffers and the locale.
#include "laminoBuffer.h"
#include "laminoClassicLocale.h"
#include "laminoFFT.h"
#include "laminoTestHarness.h"

#include <future>
#include <set>
#include <sstream>

namespace lamino::testing
{
namespace
{

TEST(SharedBuffer, OrdersACommandThatIsQueuedDuringAnother)
{
  const auto device = Device::GetDefault();
  const Buffer shared(device, 4);
  const auto mark = [&](const std::function<void(const std::vector<cl::Event> &)> & before) {
    const cl::CommandQueue & queue = device->GetComputeQueue();
    return Buffer::Enqueue(queue, { &shared, &shared }, "mark", [&](const auto * after, cl::Event * done) {
      before(*after);
      return queue.enqueueMarkerWithWaitList(after, done);
    });
  };
  std::vector<cl::Event> awaited;
  std::future<cl::Event> second;
  const cl::Event first = mark([&](const auto &) {
    second = std::async(std::launch::async, [&] { return mark([&](const auto & after) { awaited = after; }); });
    // Its chance to overtake.
    second.wait_for(std::chrono::milliseconds(100));
  });
  const cl::Event last = second.get();
  EXPECT_EQ(shared.GetLastUse()(), last());
  ASSERT_EQ(awaited.size(), 1U);
  EXPECT_EQ(awaited[0](), first());
}

/** 1024.5 from C and from a stream, and what a stream reads in "1.024". */
std::string TryNumbers()
{
  std::array<char, 16> fromC{};
  std::snprintf(fromC.data(), fromC.size(), "%.1f", 1024.5);
  float read = 0;
  std::istringstream("1.024") >> read;
  std::ostringstream stream;
  stream << fromC.data() << ' ' << 1024.5 << ' ' << 1024 << ' ' << read;
  return stream.str();
}

using Locale = InScratchFolder;

TEST_F(Locale, IsClassicOnOneThreadOnly)
{
  Succeed("localedef -i de_DE -f ISO-8859-1 ./de_DE");
  const ScopedVariable path("LOCPATH", std::filesystem::current_path());
  std::locale::global(std::locale("de_DE"));
  const std::string german = "1024,5 1.024,5 1.024 1.024";
  const auto tryElsewhere = [] { return std::async(std::launch::async, TryNumbers).get(); };
  {
    const ClassicLocale outer;
    {
      const ClassicLocale inner;
    }
    EXPECT_EQ(TryNumbers(), "1024.5 1024.5 1024 1.024");
    EXPECT_EQ(tryElsewhere(), german);
  }
  EXPECT_EQ(TryNumbers(), german);
  EXPECT_EQ(std::locale().name(), "de_DE");

  // VkFFT would set the locale itself.
  const auto device = std::make_shared<Device>(Device::GetDefault()->GetInfo());
  const FFTShape shape{ 8, 1, 1 };
  const Buffer data(device, shape.GetBytes());
  data.FillWithZeros();
  auto planning =
    std::async(std::launch::async, [&] { device->GetFFTPlans().Transform(data, shape, FFTDirection::Forward); });
  std::set<std::string> seen;
  do
    seen.insert(TryNumbers());
  while (planning.wait_for(std::chrono::microseconds(50)) != std::future_status::ready);
  planning.get();
  EXPECT_THAT(seen, ::testing::ElementsAre(german));
  std::locale::global(std::locale::classic());
}

} // namespace
} // namespace lamino::testing
