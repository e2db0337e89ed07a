#include "laminoHostOperator.h"

#include "laminoArithmetic.h"
#include "laminoElementwise.h"
#include "laminoError.h"
#include "laminoTransfer.h"

#include <utility>

namespace lamino
{

HostOperator::HostOperator(Device::Pointer device, const LinearOperator::Pointer & whole, std::size_t blockBytes)
  : m_Device(std::move(device))
  , m_Shape(whole->GetShape())
{
  const std::size_t pixels = m_Shape.stack[0] * m_Shape.stack[1];
  const std::size_t views = m_Shape.stack[2];
  const std::size_t bytes = std::min(blockBytes, m_Device->GetInfo().maxAllocation);
  const std::size_t step = EvenPartSize(views, std::max(bytes / sizeof(float) / pixels, 1UZ));
  for (std::size_t first = 0; first < views; first += step)
  {
    const std::size_t count = std::min(step, views - first);
    m_Blocks.push_back({ count == views ? whole : whole->SelectViews(first, count), first * pixels, count * pixels });
  }
}

void HostOperator::Verify(std::span<const float> volume, std::span<const float> views) const
{
  const auto count = [](const itk::Size<3> & size) { return size[0] * size[1] * size[2]; };
  if (volume.size() != count(m_Shape.volume) || views.size() != count(m_Shape.stack))
    Fail("An operator's arrays do not have the size of its shape.");
}

void HostOperator::Apply(std::span<const float> volume, std::span<float> views, const Progress & progress)
{
  Verify(volume, views);
  const Buffer voxels = Upload(m_Device, volume.data(), ByteBox::Whole(volume.size_bytes()));
  Buffer next = m_Blocks[0].projector->Apply(voxels);
  for (std::size_t index = 0; index < m_Blocks.size(); ++index)
  {
    const Buffer own = std::exchange(next, {});
    if (index + 1 < m_Blocks.size())
      next = m_Blocks[index + 1].projector->Apply(voxels);
    Download(own, &views[m_Blocks[index].start], ByteBox::Whole(own.GetSize()));
    progress(static_cast<double>(index + 1) / static_cast<double>(m_Blocks.size()));
  }
}

void HostOperator::ApplyAdjoint(std::span<const float> views, std::span<float> volume, const Progress & progress)
{
  Verify(volume, views);
  Buffer sum;
  // The last block is held during the next upload, which would else get its memory and wait for its kernels.
  Buffer uploaded;
  for (const Block & block : m_Blocks)
  {
    uploaded = Upload(m_Device, &views[block.start], ByteBox::Whole(block.count * sizeof(float)));
    const Buffer part = block.projector->ApplyAdjoint(uploaded);
    if (sum)
      ForEachElement("axpby", sum, 1.0F, sum, 1.0F, part);
    else
      sum = part;
    progress(static_cast<double>(block.start) / static_cast<double>(views.size()));
  }
  Download(sum, volume.data(), ByteBox::Whole(volume.size_bytes()));
}

} // namespace lamino
