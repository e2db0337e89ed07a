#pragma once

#include "laminoFrameReader.h"
#include "laminoHost.h"

#include <itkImage.h>
#include <itkImageSource.h>

namespace lamino
{

/** Streams frames from files of any format, as a stack indexed (column, row, frame). It reads only the requested
 * region. Columns and rows keep the indices that they have in the files. */
template <typename TPixel>
class FrameSource : public itk::ImageSource<itk::Image<TPixel, 3>>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(FrameSource);
  using Self = FrameSource;
  using Pointer = itk::SmartPointer<Self>;
  itkTypeMacro(FrameSource, ImageSource);

  /** `window` of each frame of `parts`, one after the other. `pixelSize` becomes the spacing of columns and rows. */
  static Pointer New(std::vector<Frames> parts, const itk::ImageRegion<2> & window, double pixelSize)
  {
    Pointer source = new Self(std::move(parts), window, pixelSize);
    source->UnRegister();
    return source;
  }

  /** Gives the output the spacing, origin and direction of `grid`, as for a volume. */
  void SetGrid(const itk::ImageBase<3> * grid)
  {
    m_Grid = grid;
    this->Modified();
  }

protected:
  FrameSource(std::vector<Frames> parts, const itk::ImageRegion<2> & window, double pixelSize)
    : m_Parts(std::move(parts))
    , m_Window(window)
    , m_PixelSize(pixelSize)
  {}
  ~FrameSource() override = default;

  void GenerateOutputInformation() override
  {
    std::size_t frames = 0;
    for (const Frames & part : m_Parts)
      frames += part.indices.size();
    if (m_Grid)
      this->GetOutput()->CopyInformation(m_Grid);
    else
      this->GetOutput()->SetSpacing(std::array{ m_PixelSize, m_PixelSize, 1.0 }.data());
    this->GetOutput()->SetLargestPossibleRegion({ { { m_Window.GetIndex(0), m_Window.GetIndex(1), 0 } },
                                                  { { m_Window.GetSize(0), m_Window.GetSize(1), frames } } });
  }

  void GenerateData() override
  {
    const auto & region = this->GetOutput()->GetRequestedRegion();
    // Batches differ by a few frames, and fresh memory costs more than reading into it. Pages that stay unused are
    // free.
    if (auto & memory = *this->GetOutput()->GetPixelContainer(); memory.Capacity() < region.GetNumberOfPixels())
    {
      memory.Initialize();
      memory.Reserve(region.GetNumberOfPixels() + region.GetNumberOfPixels() / 16);
      PreferHugePages(memory.GetBufferPointer(), memory.Capacity() * sizeof(TPixel));
    }
    this->AllocateOutputs();
    FrameReader::Request request{ {}, region.Slice(2), PixelType::Of<TPixel>(), this->GetOutput()->GetBufferPointer() };
    itk::IndexValueType position = 0;
    for (const Frames & part : m_Parts)
    {
      request.frames.clear();
      for (const std::size_t index : part.indices)
      {
        if (position >= region.GetIndex(2) && position <= region.GetUpperIndex()[2])
          request.frames.push_back(index);
        ++position;
      }
      if (!request.frames.empty())
        part.reader->Read(request);
      request.pixels = request.GetTarget(request.frames.size());
    }
  }

private:
  std::vector<Frames> m_Parts;
  itk::ImageRegion<2> m_Window;
  double m_PixelSize;
  itk::ImageBase<3>::ConstPointer m_Grid;
};

} // namespace lamino
