#pragma once

#include "laminoBuffer.h"

#include <list>
#include <mutex>

namespace lamino
{

/** `count` arrays of `width` x `height` complex floats, one after the other. A height of 1 means 1D transforms. */
struct FFTShape
{
  std::size_t width = 1;
  std::size_t height = 1;
  std::size_t count = 1;

  std::size_t GetBytes() const { return width * height * count * sizeof(cl_float2); }
};

enum class FFTDirection
{
  Forward,
  Inverse
};

/** The smallest length of at least `length` that transforms fast. */
std::size_t GetFastFFTLength(std::size_t length);

/** A device's recent VkFFT plans. */
class FFTPlans
{
public:
  explicit FFTPlans(Device & device);
  ~FFTPlans();

  /** Queues a transform in place. Neither direction normalises. */
  void Transform(const Buffer & data, const FFTShape & shape, FFTDirection direction);

private:
  class Plan;

  Device & m_Device;
  std::mutex m_Mutex;
  std::list<Plan> m_Plans;
};

} // namespace lamino
