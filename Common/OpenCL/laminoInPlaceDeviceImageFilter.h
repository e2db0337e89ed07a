#pragma once

#include "laminoDeviceImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** The base of filters whose kernel changes the pixels of the first input. */
template <typename TImage>
class InPlaceDeviceImageFilter : public DeviceImageFilter<TImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(InPlaceDeviceImageFilter);
  itkTypeMacro(InPlaceDeviceImageFilter, DeviceImageFilter);

  /** When on, an input that is on the device gives up its pixels, which saves a copy. Off by default. */
  itkSetMacro(InPlace, bool);
  itkGetConstMacro(InPlace, bool);
  itkBooleanMacro(InPlace);

protected:
  InPlaceDeviceImageFilter() = default;
  ~InPlaceDeviceImageFilter() override = default;

  /** The first input's requested region, in memory that no image refers to. */
  Buffer TakeInputPixels()
  {
    auto * input = const_cast<TImage *>(this->GetInput());
    Buffer pixels = this->GetInputPixels(input);
    if (m_InPlace && !pixels.IsUnique())
      input->ReleaseData();
    if (pixels.IsUnique())
      return pixels;
    Buffer copy(pixels.GetDevice(), pixels.GetSize());
    CopyBytes(pixels, 0, copy, 0, pixels.GetSize());
    return copy;
  }

private:
  bool m_InPlace = false;
};

} // namespace lamino
#pragma GCC visibility pop
