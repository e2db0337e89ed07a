#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoNeighborhoodOperation.h"

#include <optional>

#pragma GCC visibility push(default)
namespace lamino
{

/** The base of filters that make each pixel from those around it, for scalar images of one to three dimensions.
 *
 * It requests the surroundings of the requested region, and works in parts when they do not fit on the device. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class NeighborhoodImageFilter : public DeviceImageFilter<TInputImage, TOutputImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(NeighborhoodImageFilter);
  itkTypeMacro(NeighborhoodImageFilter, DeviceImageFilter);
  static constexpr unsigned int ImageDimension = TInputImage::ImageDimension;
  using InputPixelType = TInputImage::PixelType;
  using OutputPixelType = TOutputImage::PixelType;
  static_assert(ImageDimension == TOutputImage::ImageDimension && ImageDimension <= 3);

protected:
  NeighborhoodImageFilter() = default;
  ~NeighborhoodImageFilter() override = default;

  /** Called whenever the filter or its input has changed. */
  virtual NeighborhoodOperation MakeOperation() const = 0;

  /** Called before the operation makes each part of the requested region, with where the part starts in that region. */
  virtual void BeginPart(const Extent & /*start*/) {}

  static PixelType GetInputType() { return PixelType::Of<InputPixelType>(); }
  static PixelType GetOutputType() { return PixelType::Of<OutputPixelType>(); }

  template <typename TArray>
  static Extent ToExtent(const TArray & values, std::size_t unused)
  {
    Extent extent{ unused, unused, unused };
    for (unsigned int axis = 0; axis < ImageDimension; ++axis)
      extent[axis] = static_cast<std::size_t>(values[axis]);
    return extent;
  }

  void GenerateOutputInformation() override
  {
    DeviceImageFilter<TInputImage, TOutputImage>::GenerateOutputInformation();
    m_Operation = MakeOperation();
  }

  void GenerateInputRequestedRegion() override
  {
    // The pipeline itself reports a request that is outside the image.
    if (this->GetOutput()->VerifyRequestedRegion())
      const_cast<TInputImage *>(this->GetInput())
        ->SetRequestedRegion(ToRegion(MakeJob().GetInputBox(GetRequestedBox())));
  }

  void GenerateData() override
  {
    if (this->GetOutput()->GetRequestedRegion().GetNumberOfPixels() == 0)
      return;
    const auto device = this->GetDevice();
    const NeighborhoodJob job = MakeJob();
    const auto read = [&](const Box & box) { return GetPixelsOnDevice(device, this->GetInput(), ToRegion(box)); };
    const Box requested = GetRequestedBox();
    const auto run = [&](const Box & part) {
      BeginPart(part.In(requested, 1).start);
      return job.Run(read, part);
    };
    const auto parts = job.Split(device->GetInfo(), requested);
    if (parts.size() == 1)
      return this->SetOutputPixels(run(requested));

    this->AllocateOutputs();
    for (std::size_t index = 0; index < parts.size(); ++index)
    {
      Download(run(parts[index]), this->GetOutput()->GetBufferPointer(),
               parts[index].In(requested, m_Operation->output.bytes));
      this->ReportProgress(static_cast<double>(index + 1) / static_cast<double>(parts.size()));
    }
  }

private:
  using Region = itk::ImageRegion<ImageDimension>;

  const Region & GetWhole() const { return this->GetOutput()->GetLargestPossibleRegion(); }
  NeighborhoodJob MakeJob() const { return { *m_Operation, ToExtent(GetWhole().GetSize(), 1) }; }

  Box GetRequestedBox() const
  {
    const Region & region = this->GetOutput()->GetRequestedRegion();
    return { ToExtent(region.GetIndex() - GetWhole().GetIndex(), 0), ToExtent(region.GetSize(), 1) };
  }

  Region ToRegion(const Box & box) const
  {
    Region region;
    for (unsigned int axis = 0; axis < ImageDimension; ++axis)
    {
      region.SetIndex(axis, GetWhole().GetIndex(axis) + static_cast<itk::IndexValueType>(box.start[axis]));
      region.SetSize(axis, box.size[axis]);
    }
    return region;
  }

  std::optional<NeighborhoodOperation> m_Operation;
};

/** A NeighborhoodImageFilter with the radius of itk::BoxImageFilter, which is 1 by default. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class BoxImageFilter : public NeighborhoodImageFilter<TInputImage, TOutputImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(BoxImageFilter);
  itkTypeMacro(BoxImageFilter, NeighborhoodImageFilter);
  using RadiusType = TInputImage::SizeType;
  using RadiusValueType = itk::SizeValueType;
  using InputSizeType = RadiusType;

  itkSetMacro(Radius, RadiusType);
  void SetRadius(itk::SizeValueType radius) { SetRadius(RadiusType::Filled(radius)); }
  itkGetConstReferenceMacro(Radius, RadiusType);

protected:
  BoxImageFilter() = default;
  ~BoxImageFilter() override = default;

private:
  RadiusType m_Radius = RadiusType::Filled(1);
};

} // namespace lamino
#pragma GCC visibility pop
