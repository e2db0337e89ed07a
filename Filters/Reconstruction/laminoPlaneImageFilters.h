// 2D images as volumes of one slice and stacks of one row, and back. The pixels stay where they are on the device.
#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

using PlaneImage = itk::Image<float, 2>;

/** Puts in or takes out the axis `VAxis` of a 3D image, which has the size 1 and lies at 0. */
template <typename TInputImage, typename TOutputImage, unsigned int VAxis>
class PlaneImageFilter : public DeviceImageFilter<TInputImage, TOutputImage>
{
public:
  laminoObjectMacro(PlaneImageFilter, DeviceImageFilter);

protected:
  PlaneImageFilter() = default;

  void GenerateOutputInformation() override
  {
    const TInputImage & input = *this->GetInput();
    if constexpr (TInputImage::ImageDimension == 3)
      if (input.GetLargestPossibleRegion().GetSize(VAxis) != 1)
        Fail("Only a volume of one slice or a stack of one row is a 2D image.");
    typename TOutputImage::RegionType region(TOutputImage::SizeType::Filled(1));
    typename TOutputImage::SpacingType spacing(input.GetSpacing()[0]);
    typename TOutputImage::PointType origin(0.0);
    auto direction = TOutputImage::DirectionType::GetIdentity();
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      spacing[AxisOf<TOutputImage>(axis)] = input.GetSpacing()[AxisOf<TInputImage>(axis)];
      origin[AxisOf<TOutputImage>(axis)] = input.GetOrigin()[AxisOf<TInputImage>(axis)];
      for (unsigned int other = 0; other < 2; ++other)
        direction(AxisOf<TOutputImage>(axis), AxisOf<TOutputImage>(other)) =
          input.GetDirection()(AxisOf<TInputImage>(axis), AxisOf<TInputImage>(other));
    }
    TOutputImage & output = *this->GetOutput();
    output.SetLargestPossibleRegion(Carry<TInputImage, TOutputImage>(input.GetLargestPossibleRegion(), region));
    output.SetSpacing(spacing);
    output.SetOrigin(origin);
    output.SetDirection(direction);
  }

  void GenerateInputRequestedRegion() override
  {
    auto & input = *const_cast<TInputImage *>(this->GetInput());
    input.SetRequestedRegion(
      Carry<TOutputImage, TInputImage>(this->GetOutput()->GetRequestedRegion(), input.GetLargestPossibleRegion()));
  }

  void GenerateData() override { this->SetOutputPixels(this->GetInputPixels(this->GetInput())); }

private:
  /** Where an axis of the 2D image lies in either image. */
  template <typename TImage>
  static unsigned int AxisOf(unsigned int axis)
  {
    return TImage::ImageDimension == 3 && axis >= VAxis ? axis + 1 : axis;
  }

  template <typename TFrom, typename TTo>
  static TTo::RegionType Carry(const TFrom::RegionType & from, TTo::RegionType to)
  {
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      to.SetIndex(AxisOf<TTo>(axis), from.GetIndex(AxisOf<TFrom>(axis)));
      to.SetSize(AxisOf<TTo>(axis), from.GetSize(AxisOf<TFrom>(axis)));
    }
    return to;
  }
};

using SliceToVolumeImageFilter = PlaneImageFilter<PlaneImage, VolumeImage, 2>;
using VolumeToSliceImageFilter = PlaneImageFilter<VolumeImage, PlaneImage, 2>;

/** A sinogram is indexed (column, view). */
using SinogramToStackImageFilter = PlaneImageFilter<PlaneImage, ProjectionImage, 1>;
using StackToSinogramImageFilter = PlaneImageFilter<ProjectionImage, PlaneImage, 1>;

} // namespace lamino
#pragma GCC visibility pop
