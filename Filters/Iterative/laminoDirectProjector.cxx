#include "laminoDirectProjector.h"

#include "laminoElementwise.h"
#include "laminoError.h"
#include "laminoRayProjector.h"
#include "laminoSupersampling.h"

namespace lamino
{
namespace
{

class DirectProjector : public LinearOperator
{
public:
  DirectProjector(Device::Pointer device, RayGrid rays, std::size_t raysPerDetector)
    : m_Device(std::move(device))
    , m_Rays(std::move(rays))
    , m_RaysPerDetector(raysPerDetector > 0 ? raysPerDetector
                                            : ChooseRaysPerDetector(m_Rays.matrices, m_Rays.grid, m_Rays.spacing))
  {
    VerifyRaysPerAxis(m_RaysPerDetector);
    m_Rays.stack.SetIndex(2, 0);
  }

  Shape GetShape() const override { return { m_Rays.grid.GetSize(), m_Rays.spacing, m_Rays.stack.GetSize() }; }

  Buffer Apply(const Buffer & volume) override
  {
    Verify(volume, m_Rays.grid);
    Buffer views(m_Device, m_Rays.stack.GetNumberOfPixels() * sizeof(float));
    GetProjector().Project(volume, views);
    return views;
  }

  Buffer ApplyAdjoint(const Buffer & views) override
  {
    Buffer volume = MakeVolumeFor(views);
    GetProjector().AddAdjoint(views, volume);
    return volume;
  }

  Buffer Backproject(const Buffer & views) override
  {
    // Larger voxels would skip rays.
    if (!m_Backprojector && CountVoxelsPerPixel(m_Rays.matrices, m_Rays.grid, m_Rays.spacing).first <= 0.8)
      return ApplyAdjoint(views);
    if (!m_Backprojector)
      m_Backprojector.emplace(m_Device, m_Rays.matrices, m_Rays.grid, Backprojector::Options{ m_Rays.stack, 1, false });
    Buffer volume = MakeVolumeFor(views);
    m_Backprojector->Add(views, m_Rays.stack, volume, [](double /*fraction*/) {});
    return volume;
  }

  Pointer SelectViews(std::size_t first, std::size_t count) const override
  {
    if (count == 0 || first > m_Rays.matrices.size() || count > m_Rays.matrices.size() - first)
      Fail("The block of views is empty, or reaches past the operator's.");
    const auto start = m_Rays.matrices.begin() + static_cast<std::ptrdiff_t>(first);
    RayGrid block{ { start, start + static_cast<std::ptrdiff_t>(count) }, m_Rays.stack, m_Rays.grid, m_Rays.spacing };
    block.stack.SetSize(2, count);
    return block.MakeProjector(m_Device, m_RaysPerDetector);
  }

  double CountScratchBytes() const override { return RayProjector::CountScratchBytes(m_Rays.grid.GetSize()); }

private:
  void Verify(const Buffer & values, const RayGrid::Region & region) const
  {
    if (!values || values.GetSize() != region.GetNumberOfPixels() * sizeof(float) ||
        values.GetDevice()->GetContext()() != m_Device->GetContext()())
      Fail("An operator's argument does not have the size of its shape, or lies on another device.");
  }

  Buffer MakeVolumeFor(const Buffer & views) const
  {
    Verify(views, m_Rays.stack);
    return MakeZeros(m_Device, m_Rays.grid.GetNumberOfPixels() * sizeof(float));
  }

  /** On first use, since a solver may only want blocks. */
  RayProjector & GetProjector()
  {
    if (!m_Projector)
      m_Projector.emplace(m_Device, m_Rays.matrices, m_Rays.grid, m_Rays.spacing, m_Rays.stack, m_RaysPerDetector);
    return *m_Projector;
  }

  Device::Pointer m_Device;
  RayGrid m_Rays;
  std::size_t m_RaysPerDetector;
  std::optional<RayProjector> m_Projector;
  std::optional<Backprojector> m_Backprojector;
};

} // namespace

LinearOperator::Pointer RayGrid::MakeProjector(const Device::Pointer & device, std::size_t raysPerDetector) const
{
  if (stack.GetNumberOfPixels() == 0 || grid.GetNumberOfPixels() == 0)
    Fail("A projector needs a stack and a grid that are not empty.");
  return std::make_shared<DirectProjector>(device, *this, raysPerDetector);
}

LinearOperator::Pointer MakeProjector(const Device::Pointer & device,
                                      const Trajectory & trajectory,
                                      const itk::ImageBase<3> & volume,
                                      std::size_t raysPerDetector)
{
  return RayGrid{ trajectory.MapVoxels(volume), trajectory.stack, volume.GetLargestPossibleRegion(),
                  volume.GetSpacing() }
    .MakeProjector(device, raysPerDetector);
}

} // namespace lamino
