#pragma once

#include "laminoFrameReader.h"

#include <itkImage.h>
#include <itkImageSource.h>

#include <future>

#pragma GCC visibility push(default)
namespace lamino
{

/** The part of FrameSource that does not depend on the pixel type. */
class BackgroundReader
{
public:
  using Allocator = std::function<std::shared_ptr<void>(std::size_t)>;

  virtual ~BackgroundReader() = default;

  /** Starts to read the output's requested region, for the next update. */
  virtual void StartReading() = 0;

  /** From now on, an update that follows on from the last one starts to read the frames after it. That takes the
   * memory of a second request. A request grows up to `maxBytes` where frames are decoded together. */
  virtual void ReadAhead(std::size_t maxBytes) = 0;

  /** Later reads go into memory from `allocate`, such as pinned memory. Any thread may call it. */
  virtual void SetAllocator(Allocator allocate) = 0;

  virtual bool IsReading() const = 0;

  /** Of all reads that have ended. */
  virtual double GetSecondsRead() const = 0;
};

/** Streams frames from files of any format, as a stack indexed (column, row, frame). It reads only the requested
 * region. Columns and rows keep the indices that they have in the files. */
template <typename TPixel>
class FrameSource
  : public itk::ImageSource<itk::Image<TPixel, 3>>
  , public BackgroundReader
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(FrameSource);
  using Self = FrameSource;
  using Pointer = itk::SmartPointer<Self>;
  itkTypeMacro(FrameSource, ImageSource);

  /** `window` of each frame of `parts`, one after the other. `spacing` is that of columns and rows. */
  static Pointer New(std::vector<Frames> parts,
                     const itk::ImageRegion<2> & window,
                     const std::array<double, 2> & spacing)
  {
    Pointer source = new Self(std::move(parts), window, spacing);
    source->UnRegister();
    return source;
  }

  static Pointer New(std::vector<Frames> parts, const itk::ImageRegion<2> & window, double pixelSize)
  {
    return New(std::move(parts), window, std::array{ pixelSize, pixelSize });
  }

  /** Gives the output the spacing, origin and direction of `grid`, as for a volume. */
  void SetGrid(const itk::ImageBase<3> * grid)
  {
    m_Grid = grid;
    this->Modified();
  }

  void StartReading() override { Start(this->GetOutput()->GetRequestedRegion()); }
  void ReadAhead(std::size_t maxBytes) override { m_MaxBytes = maxBytes; }

  void SetAllocator(Allocator allocate) override
  {
    if (m_Reading.valid())
      m_Reading.wait();
    m_Allocate = std::move(allocate);
  }

  bool IsReading() const override
  {
    return m_Reading.valid() && m_Reading.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  }

  double GetSecondsRead() const override { return m_SecondsRead; }

protected:
  FrameSource(std::vector<Frames> parts, const itk::ImageRegion<2> & window, const std::array<double, 2> & spacing)
    : m_Parts(std::move(parts))
    , m_Window(window)
    , m_Spacing(spacing)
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
      this->GetOutput()->SetSpacing(std::array{ m_Spacing[0], m_Spacing[1], 1.0 }.data());
    this->GetOutput()->SetLargestPossibleRegion({ { { m_Window.GetIndex(0), m_Window.GetIndex(1), 0 } },
                                                  { { m_Window.GetSize(0), m_Window.GetSize(1), frames } } });
  }

  void GenerateData() override
  {
    auto & output = *this->GetOutput();
    const Region requested = output.GetRequestedRegion();
    if (m_Reading.valid() && m_Ahead.IsInside(requested))
    {
      m_Reading.get();
      const typename Memory::Pointer previous = output.GetPixelContainer();
      output.SetPixelContainer(std::exchange(m_Spare, previous));
      output.SetBufferedRegion(m_Ahead);
    }
    else
    {
      m_Reading = {};
      typename Memory::Pointer memory = output.GetPixelContainer();
      const Region read = Widen(requested);
      Read(read, memory);
      output.SetPixelContainer(memory);
      output.SetBufferedRegion(read);
    }
    // Neighbouring batches may overlap by a few frames, for a filter that looks across them.
    const auto first = requested.GetIndex(2);
    const auto end = output.GetBufferedRegion().GetUpperIndex()[2] + 1;
    const bool followsOn = first == 0 || (first <= m_End && end > m_End);
    const auto overlap = first == 0 ? 0 : m_End - first;
    m_End = end;
    Region next = requested;
    next.SetIndex(2, end - overlap);
    if (m_MaxBytes > 0 && followsOn && end <= output.GetLargestPossibleRegion().GetUpperIndex()[2] &&
        next.Crop(output.GetLargestPossibleRegion()))
      Start(Widen(next));
  }

private:
  using Region = itk::ImageRegion<3>;
  using Memory = itk::Image<TPixel, 3>::PixelContainer;

  /** To several such requests, so that a chunk of many frames is not decoded for each. */
  Region Widen(Region region) const
  {
    const std::size_t wanted = (m_Parts.front().reader->GetHeader().chunkFrames - 1) / region.GetSize(2);
    const std::size_t room = m_MaxBytes / (region.GetNumberOfPixels() * sizeof(TPixel));
    if (std::min(wanted, room) > 0)
      region.SetSize(2, region.GetSize(2) * std::min(wanted + 1, room));
    region.Crop(this->GetOutput()->GetLargestPossibleRegion());
    return region;
  }

  void Start(const Region & region)
  {
    m_Reading = {};
    m_Ahead = region;
    m_Reading = std::async(std::launch::async | std::launch::deferred, [this] { Read(m_Ahead, m_Spare); });
  }

  /** Pixels that an allocator owns. */
  struct LentMemory : Memory
  {
    static Memory::Pointer New(const std::shared_ptr<void> & pixels, std::size_t count)
    {
      const itk::SmartPointer<LentMemory> memory = new LentMemory;
      memory->UnRegister();
      memory->owner = pixels;
      memory->SetImportPointer(static_cast<TPixel *>(pixels.get()), count);
      return memory;
    }

    std::shared_ptr<void> owner;
  };

  void Reserve(Memory::Pointer & memory, std::size_t pixels) const
  {
    // Batches differ by a few frames, and fresh memory costs more than reading into it. Pages that stay unused are
    // free.
    const std::size_t roomy = pixels + pixels / 16;
    if (memory->Capacity() < pixels || (m_Allocate && dynamic_cast<LentMemory *>(memory.GetPointer()) == nullptr))
    {
      memory->Initialize();
      if (auto * lent = dynamic_cast<LentMemory *>(memory.GetPointer()))
        lent->owner.reset();
      if (m_Allocate)
        memory = LentMemory::New(m_Allocate(roomy * sizeof(TPixel)), roomy);
      memory->Reserve(roomy);
      PrepareForFrames(memory->GetBufferPointer(), roomy * sizeof(TPixel));
    }
    memory->Reserve(pixels);
  }

  void Read(const Region & region, Memory::Pointer & memory)
  {
    const auto start = std::chrono::steady_clock::now();
    Reserve(memory, region.GetNumberOfPixels());
    FrameReader::Request request{ {}, region.Slice(2), PixelType::Of<TPixel>(), memory->GetBufferPointer() };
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
    m_SecondsRead = m_SecondsRead + std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::vector<Frames> m_Parts;
  itk::ImageRegion<2> m_Window;
  std::array<double, 2> m_Spacing;
  itk::ImageBase<3>::ConstPointer m_Grid;
  /** 0 unless it reads ahead. */
  std::size_t m_MaxBytes = 0;
  Allocator m_Allocate;
  /** One past the last frame of the output. */
  itk::IndexValueType m_End = 0;
  std::atomic<double> m_SecondsRead{ 0 };
  Region m_Ahead;
  Memory::Pointer m_Spare = Memory::New();
  /** Last, because its thread uses the others. */
  std::future<void> m_Reading;
};

} // namespace lamino
#pragma GCC visibility pop
