#pragma once

#include "laminoLinearOperator.h"

#include <span>

namespace lamino
{

/** A LinearOperator between arrays on the host. The views cross the bus in blocks while the device works on others, so
 * they need not fit there. One thread at a time may use it. */
class HostOperator
{
public:
  /** Gets the finished fraction after each block. It may throw. */
  using Progress = std::function<void(double)>;

  /** A block is large enough to keep the tiled kernels busy. */
  HostOperator(Device::Pointer device, const LinearOperator::Pointer & whole, std::size_t blockBytes = 512UZ << 20U);

  void Apply(std::span<const float> volume, std::span<float> views, const Progress & progress);
  void ApplyAdjoint(std::span<const float> views, std::span<float> volume, const Progress & progress);

private:
  struct Block
  {
    LinearOperator::Pointer projector;
    /** Of its floats among the views. */
    std::size_t start;
    std::size_t count;
  };

  void Verify(std::span<const float> volume, std::span<const float> views) const;

  Device::Pointer m_Device;
  LinearOperator::Shape m_Shape;
  std::vector<Block> m_Blocks;
};

} // namespace lamino
