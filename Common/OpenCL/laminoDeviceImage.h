#pragma once

#include "laminoError.h"
#include "laminoMacros.h"
#include "laminoTransfer.h"

#include <itkImage.h>

#include <atomic>
#include <mutex>
#include <utility>

#pragma GCC visibility push(default)
namespace lamino
{

/** Where `region` lies in an array of pixels that covers `buffered`. */
template <unsigned int VDimension>
ByteBox MakeByteBox(const itk::ImageRegion<VDimension> & buffered,
                    const itk::ImageRegion<VDimension> & region,
                    std::size_t pixelBytes)
{
  static_assert(VDimension <= 3, "LaminoCL works on images of one to three dimensions");
  ByteBox box = ByteBox::Whole(1);
  for (unsigned int axis = 0; axis < VDimension; ++axis)
  {
    const std::size_t unit = axis == 0 ? pixelBytes : 1;
    box.arraySize[axis] = unit * buffered.GetSize(axis);
    box.start[axis] = unit * static_cast<std::size_t>(region.GetIndex(axis) - buffered.GetIndex(axis));
    box.size[axis] = unit * region.GetSize(axis);
  }
  return box;
}

/** The part of DeviceImage that does not depend on the pixel type. */
class DeviceResident
{
public:
  virtual ~DeviceResident() = default;

  /** DataObject::UpdateOutputData() without the download. */
  virtual void UpdateOutputDataOnDevice() = 0;

  /** Downloads this image's pixels, if they are on the device, and frees them there. */
  virtual void MoveToHost() = 0;
};

/** MoveToHost() for an image and all that lie upstream of it. */
void MoveChainToHost(itk::DataObject * last);

/** Update() of the requested region, without the download. */
inline void UpdateLeavingOnDevice(itk::DataObject * data)
{
  data->PropagateRequestedRegion();
  if (auto * resident = dynamic_cast<DeviceResident *>(data))
    resident->UpdateOutputDataOnDevice();
  else
    data->UpdateOutputData();
}

/** The output of LaminoCL's filters: an itk::Image whose pixels may still be on the device.
 *
 * The pixels are in one place at a time, so host writes can never be missed. Update(), or any stock filter or writer,
 * moves them to the host with those of all images upstream, once the whole chain is queued. An iterator or
 * GetBufferPointer() moves this image's alone. */
template <typename TPixel, unsigned int VDimension>
class DeviceImage
  : public itk::Image<TPixel, VDimension>
  , public DeviceResident
{
public:
  laminoObjectMacro(DeviceImage, Image);
  using Superclass = itk::Image<TPixel, VDimension>;
  using ConstPointer = itk::SmartPointer<const Self>;

  /** The buffered region's pixels, or an empty handle when they are on the host. */
  Buffer GetDeviceBuffer() const
  {
    const std::scoped_lock lock(m_Mutex);
    return m_DeviceBuffer;
  }

  /** Makes `pixels` the content of the buffered region. */
  void SetDeviceBuffer(Buffer pixels)
  {
    const std::scoped_lock lock(m_Mutex);
    m_DeviceBuffer = std::move(pixels);
    m_IsOnDevice = static_cast<bool>(m_DeviceBuffer);
  }

  void UpdateOutputData() override
  {
    Superclass::UpdateOutputData();
    MoveChainToHost(this);
  }

  void UpdateOutputDataOnDevice() override
  {
    Superclass::UpdateOutputData();
    // GetPixel() cannot be intercepted, so it must not find the pixels of an earlier update.
    if (m_IsOnDevice && this->GetPixelContainer()->Size() != 0)
    {
      m_IdleContainer = this->GetPixelContainer();
      ReplaceContainer(Superclass::PixelContainer::New());
    }
  }

  void MoveToHost() override
  {
    if (!m_IsOnDevice)
      return;
    const std::scoped_lock lock(m_Mutex);
    if (!m_DeviceBuffer)
      return;
    if (m_IdleContainer)
      ReplaceContainer(std::exchange(m_IdleContainer, nullptr));
    Superclass::Allocate(false);
    Download(m_DeviceBuffer, Superclass::GetBufferPointer(), ByteBox::Whole(m_DeviceBuffer.GetSize()));
    m_DeviceBuffer = {};
    m_IsOnDevice = false;
  }

  TPixel * GetBufferPointer() override
  {
    MoveToHost();
    return Superclass::GetBufferPointer();
  }

  const TPixel * GetBufferPointer() const override { return const_cast<Self *>(this)->GetBufferPointer(); }

  void Allocate(bool initializePixels = false) override
  {
    Forget();
    Superclass::Allocate(initializePixels);
  }

  void Initialize() override
  {
    Forget();
    Superclass::Initialize();
  }

  void Graft(const Superclass * image) override
  {
    Superclass::Graft(image);
    if (image == nullptr || image == this)
      return;
    Forget();
    if (const auto * resident = dynamic_cast<const Self *>(image))
      SetDeviceBuffer(resident->GetDeviceBuffer());
  }

protected:
  DeviceImage() = default;
  using Superclass::Graft;

private:
  void Forget()
  {
    SetDeviceBuffer({});
    m_IdleContainer = nullptr;
  }

  /** The pixels stay the same, so the filters downstream must not run again. */
  void ReplaceContainer(Superclass::PixelContainer * container)
  {
    const itk::TimeStamp time = this->GetTimeStamp();
    this->SetPixelContainer(container);
    this->SetTimeStamp(time);
  }

  mutable std::mutex m_Mutex;
  std::atomic<bool> m_IsOnDevice{ false };
  Buffer m_DeviceBuffer;
  /** The host memory of an earlier update or of a graft, which the next download fills. */
  Superclass::PixelContainerPointer m_IdleContainer;
};

/** The pixels of `region`, packed on `device`. This is the image's own buffer when that is already just so. */
template <typename TPixel, unsigned int VDimension>
Buffer GetPixelsOnDevice(const Device::Pointer & device,
                         const itk::Image<TPixel, VDimension> * image,
                         const itk::ImageRegion<VDimension> & region)
{
  if (!image->GetBufferedRegion().IsInside(region))
    Fail("An input image does not hold the region that the filter needs. Allocate it, or update its source.");
  const ByteBox box = MakeByteBox(image->GetBufferedRegion(), region, sizeof(TPixel));
  const auto * resident = dynamic_cast<const DeviceImage<TPixel, VDimension> *>(image);
  Buffer whole = resident != nullptr ? resident->GetDeviceBuffer() : Buffer();
  if (!whole || whole.GetDevice() != device)
  {
    if (image->GetBufferPointer() == nullptr)
      Fail("An input image has no pixels. Allocate it, or update its source.");
    return Upload(device, image->GetBufferPointer(), box);
  }
  if (region == image->GetBufferedRegion())
    return whole;
  Buffer part(device, box.GetBytes());
  CopyBox(whole, box, part, box.Packed());
  return part;
}

} // namespace lamino
#pragma GCC visibility pop
