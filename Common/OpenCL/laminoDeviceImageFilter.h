#pragma once

#include "laminoDeviceImage.h"

#include <itkImageToImageFilter.h>

#include <utility>

#pragma GCC visibility push(default)
namespace lamino
{

/** Widens an image's requested region to all of one axis. */
template <unsigned int VDimension>
void RequestWholeAxis(itk::ImageBase<VDimension> & image, unsigned int axis)
{
  auto region = image.GetRequestedRegion();
  region.SetIndex(axis, image.GetLargestPossibleRegion().GetIndex(axis));
  region.SetSize(axis, image.GetLargestPossibleRegion().GetSize(axis));
  image.SetRequestedRegion(region);
}

/** When a filter, one before it, or an image that has no source last changed. Unlike ITK's pipeline time, this stays
 * the same while regions are streamed. */
inline itk::ModifiedTimeType GetSettingsTime(itk::ProcessObject & filter);

/** The same for an image's source. It is 0 for null. */
inline itk::ModifiedTimeType GetSettingsTime(const itk::DataObject * data)
{
  if (data == nullptr)
    return 0;
  return data->GetSource() ? GetSettingsTime(*data->GetSource()) : data->GetMTime();
}

inline itk::ModifiedTimeType GetSettingsTime(itk::ProcessObject & filter)
{
  itk::ModifiedTimeType time = filter.GetMTime();
  for (const auto & input : filter.GetInputs())
    time = std::max(time, GetSettingsTime(input));
  return time;
}

/** The base of filters that run on an OpenCL device. Each takes the results of others from there.
 *
 * A subclass's GenerateData() takes pixels with GetInputPixels() and gives its result to SetOutputPixels(). */
template <typename TInputImage, typename TOutputImage = TInputImage>
class DeviceImageFilter : public itk::ImageToImageFilter<TInputImage, TOutputImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(DeviceImageFilter);
  using Self = DeviceImageFilter;
  using Superclass = itk::ImageToImageFilter<TInputImage, TOutputImage>;
  using Pointer = itk::SmartPointer<Self>;
  using ConstPointer = itk::SmartPointer<const Self>;
  itkTypeMacro(DeviceImageFilter, ImageToImageFilter);

  /** The device to run on. Without one the filter uses Device::GetDefault(). */
  void SetDevice(const Device::Pointer & device)
  {
    if (device != m_Device)
    {
      m_Device = device;
      this->Modified();
    }
  }

  Device::Pointer GetDevice() const { return m_Device ? m_Device : Device::GetDefault(); }

  /** Update() without any download. It returns once the work is queued. */
  void UpdateOnDevice()
  {
    this->GetOutput()->UpdateOutputInformation();
    UpdateLeavingOnDevice(this->GetOutput());
  }

  /** After UpdateOnDevice(), brings this filter's output to the host and leaves the images upstream where they are. */
  void DownloadOutput() { static_cast<ResidentImage *>(this->GetOutput())->MoveToHost(); }

  itk::DataObject::Pointer MakeOutput(const itk::ProcessObject::DataObjectIdentifierType & /*name*/) override
  {
    return ResidentImage::New().GetPointer();
  }

  itk::DataObject::Pointer MakeOutput(itk::ProcessObject::DataObjectPointerArraySizeType /*index*/) override
  {
    return ResidentImage::New().GetPointer();
  }

  // ITK's version would update the inputs as any consumer does, which downloads them.
  void UpdateOutputData(itk::DataObject * /*output*/) override
  {
    if (this->m_Updating)
      return;
    this->PrepareOutputs();
    this->m_Updating = true;
    try
    {
      UpdateInputs();
      Execute();
    }
    catch (...)
    {
      // What the output holds now belongs to no complete update.
      this->GetOutput()->ReleaseData();
      this->ResetPipeline();
      throw;
    }
    this->GetOutput()->DataHasBeenGenerated();
    this->ReleaseInputs();
    this->m_Updating = false;
  }

protected:
  using ResidentImage = DeviceImage<typename TOutputImage::PixelType, TOutputImage::ImageDimension>;

  DeviceImageFilter() { this->SetNthOutput(0, ResidentImage::New()); }
  ~DeviceImageFilter() override = default;

  /** Brings the requested region of each input up to date. */
  virtual void UpdateInputs()
  {
    for (const auto & input : this->GetInputs())
      if (input)
        UpdateLeavingOnDevice(input);
    // A source that cannot stream has widened the request to all that it made.
    this->GenerateInputRequestedRegion();
  }

  /** An image's requested region, packed on this filter's device. The kernel must not write to it. */
  template <typename TImage>
  Buffer GetInputPixels(const TImage * image) const
  {
    return GetPixelsOnDevice(GetDevice(), image, image->GetRequestedRegion());
  }

  /** Uninitialised memory for the output's requested region. */
  Buffer AllocateOutputPixels() const
  {
    return { GetDevice(),
             this->GetOutput()->GetRequestedRegion().GetNumberOfPixels() * sizeof(typename TOutputImage::PixelType) };
  }

  /** Makes `pixels` the output's requested region. */
  void SetOutputPixels(Buffer pixels)
  {
    auto * output = static_cast<ResidentImage *>(this->GetOutput());
    if (pixels.GetSize() != output->GetRequestedRegion().GetNumberOfPixels() * sizeof(typename TOutputImage::PixelType))
      Fail("A filter's result does not have the size of its requested region.");
    output->SetBufferedRegion(output->GetRequestedRegion());
    output->SetDeviceBuffer(std::move(pixels));
  }

  /** Tells the observers, and throws itk::ProcessAborted if one of them, or another thread, asked to abort. */
  void ReportProgress(double fraction)
  {
    this->UpdateProgress(static_cast<float>(fraction));
    if (this->GetAbortGenerateData())
      throw itk::ProcessAborted(__FILE__, __LINE__);
  }

  /** ReportProgress() for a loop that queues work on `result`. For an observer it waits for the step before, so that
   * progress and aborts follow the device while the latest step keeps it busy. */
  void ReportQueuedProgress(const Buffer & result, double fraction)
  {
    if (this->HasObserver(itk::ProgressEvent()))
      WaitFor(m_QueuedStep);
    m_QueuedStep = result.GetLastUse();
    ReportProgress(std::exchange(m_QueuedFraction, std::min(fraction, 1.0)));
  }

private:
  void Execute()
  {
    // Inner pipelines must not release this filter's inputs.
    this->CacheInputReleaseDataFlags();
    try
    {
      // The flag's setter would mark the filter as modified, and so make the next Update() run it again.
      const_cast<bool &>(this->GetAbortGenerateData()) = false;
      this->InvokeEvent(itk::StartEvent());
      m_QueuedFraction = 0;
      ReportProgress(0);
      static_cast<ResidentImage *>(this->GetOutput())->SetDeviceBuffer({});
      this->GenerateData();
      this->UpdateProgress(1);
      this->InvokeEvent(itk::EndEvent());
    }
    catch (...)
    {
      if (this->GetAbortGenerateData())
        this->InvokeEvent(itk::AbortEvent());
      this->RestoreInputReleaseDataFlags();
      throw;
    }
    this->RestoreInputReleaseDataFlags();
  }

  Device::Pointer m_Device;
  cl::Event m_QueuedStep;
  double m_QueuedFraction = 0;
};

} // namespace lamino
#pragma GCC visibility pop
