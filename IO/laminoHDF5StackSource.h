#pragma once

#include "laminoHDF5.h"

#include <itkImage.h>
#include <itkImageSource.h>

namespace lamino
{

/** The size (columns, rows, frames) of a dataset of frames. A 2D dataset is one frame. Throws for other shapes, and
 * past 65,536 pixels per side or 1,048,576 frames. */
itk::Size<3> GetStackSize(const HDF5Object & dataset);

/** Reads a region of such a dataset, converted to `type`. */
void ReadStackRegion(const HDF5Object & dataset,
                     const itk::ImageRegion<3> & region,
                     const std::type_info & type,
                     void * pixels);

/** Streams the frames of an HDF5 dataset of any integer or float type. It reads only the requested region. */
template <typename TPixel>
class HDF5StackSource : public itk::ImageSource<itk::Image<TPixel, 3>>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(HDF5StackSource);
  using Self = HDF5StackSource;
  using Pointer = itk::SmartPointer<Self>;
  itkTypeMacro(HDF5StackSource, ImageSource);

  /** `pixelSize` becomes the spacing of columns and rows. */
  static Pointer New(HDF5Object dataset, double pixelSize)
  {
    Pointer source = new Self(std::move(dataset), pixelSize);
    source->UnRegister();
    return source;
  }

protected:
  HDF5StackSource(HDF5Object dataset, double pixelSize)
    : m_Dataset(std::move(dataset))
    , m_PixelSize(pixelSize)
  {}
  ~HDF5StackSource() override = default;

  void GenerateOutputInformation() override
  {
    this->GetOutput()->SetLargestPossibleRegion(GetStackSize(m_Dataset));
    this->GetOutput()->SetSpacing(std::array{ m_PixelSize, m_PixelSize, 1.0 }.data());
  }

  void GenerateData() override
  {
    this->AllocateOutputs();
    ReadStackRegion(m_Dataset, this->GetOutput()->GetRequestedRegion(), typeid(TPixel),
                    this->GetOutput()->GetBufferPointer());
  }

private:
  HDF5Object m_Dataset;
  double m_PixelSize;
};

} // namespace lamino
