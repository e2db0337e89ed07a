#include "laminoFFT.h"

#include "laminoAddressSpace.h"
#include "laminoClassicLocale.h"
#include "laminoError.h"

#include <fmt/core.h>

#include <algorithm>

#define VKFFT_BACKEND 3
// VkFFT would switch the whole process to the C locale, and restore it from a pointer that is stale by then.
#define setlocale(category, name) std::setlocale(category, nullptr) // NOLINT(readability-identifier-naming)
#include <vkFFT.h>
#undef setlocale

namespace lamino
{
class FFTPlans::Plan
{
public:
  Plan(const Device & device, const FFTShape & shape)
    : m_Shape(shape)
    , m_Device(device.GetInfo().handle())
    , m_Context(device.GetContext()())
    , m_Queue(device.GetComputeQueue()())
    , m_Bytes(shape.GetBytes())
  {
    VkFFTConfiguration configuration{};
    configuration.FFTdim = shape.height > 1 ? 2 : 1;
    configuration.size[0] = shape.width;
    configuration.size[1] = shape.height;
    configuration.numberBatches = shape.count;
    configuration.device = &m_Device;
    configuration.context = &m_Context;
    configuration.bufferSize = &m_Bytes;
    // Without tables the twiddle factors come from native_sin, which has no promised accuracy.
    configuration.useLUT = 1;
    // It compiles, and may take as much memory again as the data.
    RequireAddressRoom(m_Bytes, "an FFT");
    const ClassicLocale locale;
    Check(initializeVkFFT(&m_Application, configuration));
  }
  Plan(const Plan &) = delete;
  Plan & operator=(const Plan &) = delete;
  ~Plan() { deleteVkFFT(&m_Application); }

  bool Serves(const FFTShape & shape) const
  {
    return shape.width == m_Shape.width && shape.height == m_Shape.height && shape.count == m_Shape.count;
  }

  void Append(const Buffer & data, FFTDirection direction)
  {
    m_Memory = data.GetMemory()();
    VkFFTLaunchParams launch{};
    launch.commandQueue = &m_Queue;
    launch.buffer = &m_Memory;
    Check(VkFFTAppend(&m_Application, direction == FFTDirection::Forward ? -1 : 1, &launch));
  }

private:
  void Check(VkFFTResult result) const
  {
    if (result == VKFFT_SUCCESS)
      return;
    const std::string message = fmt::format("VkFFT failed with error {} on {} transforms of {} x {} points.",
                                            static_cast<int>(result), m_Shape.count, m_Shape.width, m_Shape.height);
    // Drivers that allocate on first use fail in the launch.
    if (result == VKFFT_ERROR_FAILED_TO_ALLOCATE || result == VKFFT_ERROR_FAILED_TO_LAUNCH_KERNEL)
      throw OutOfDeviceMemory(message);
    Fail(message);
  }

  // VkFFT keeps pointers to these.
  FFTShape m_Shape;
  cl_device_id m_Device;
  cl_context m_Context;
  cl_command_queue m_Queue;
  cl_mem m_Memory = nullptr;
  std::uint64_t m_Bytes;
  VkFFTApplication m_Application{};
};

std::size_t GetFastFFTLength(std::size_t length)
{
  for (;; ++length)
  {
    std::size_t rest = length;
    for (const std::size_t factor : { 2, 3, 5 })
      while (rest % factor == 0)
        rest /= factor;
    if (rest == 1)
      return length;
  }
}

FFTPlans::FFTPlans(Device & device)
  : m_Device(device)
{}

FFTPlans::~FFTPlans() = default;

void FFTPlans::Transform(const Buffer & data, const FFTShape & shape, FFTDirection direction)
{
  constexpr std::size_t maxPlans = 16;
  const std::scoped_lock lock(m_Mutex);
  const auto found = std::ranges::find_if(m_Plans, [&](const Plan & plan) { return plan.Serves(shape); });
  if (found == m_Plans.end())
    m_Plans.emplace_front(m_Device, shape);
  else
    m_Plans.splice(m_Plans.begin(), m_Plans, found);
  if (m_Plans.size() > maxPlans)
    m_Plans.pop_back();

  // VkFFT takes no events, so markers on both sides stand in for it.
  const cl::CommandQueue & queue = m_Device.GetComputeQueue();
  const auto mark = [&](const auto * after, cl::Event * done) { return queue.enqueueMarkerWithWaitList(after, done); };
  Buffer::Enqueue(queue, { &data }, "start an FFT", mark);
  {
    const auto turn = m_Device.TakeTurn();
    m_Plans.front().Append(data, direction);
  }
  Buffer::Enqueue(queue, { &data }, "end an FFT", mark);
}

} // namespace lamino
