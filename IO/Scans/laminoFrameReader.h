#pragma once

#include "laminoPixelType.h"

#include <itkImageRegion.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

struct FrameLog;

/** A stack of equal frames in files. Each format is a subclass. */
class FrameReader
{
public:
  using Pointer = std::shared_ptr<const FrameReader>;
  using Indices = std::vector<std::size_t>;

  struct Header
  {
    /** For messages, such as "/exchange/data in 'scan.h5'". */
    std::string name;
    /** Columns, rows and frames. */
    itk::Size<3> size;
    PixelType type;
    std::vector<std::filesystem::path> files;
    /** What a format that can only be read whole holds in memory. */
    std::size_t residentBytes = 0;
    /** What is decoded as a whole: its bytes, and the frames that it spans. */
    std::size_t chunkBytes = 0;
    std::size_t chunkFrames = 1;
  };

  /** A window of some frames, and the packed array that it is read into. */
  struct Request
  {
    /** Ascending. */
    Indices frames;
    itk::ImageRegion<2> window;
    PixelType type;
    void * pixels;

    /** Where the window of `frames[slot]` goes. */
    char * GetTarget(std::size_t slot) const;

    /** Takes what the window covers of a packed block, which holds `area` of `frames[slot]`. */
    void Deliver(std::size_t slot,
                 const itk::ImageRegion<2> & area,
                 const PixelType & stored,
                 const char * block) const;
  };

  static constexpr std::size_t MaxFrames = 1U << 20U;

  /** Throws past 65,536 pixels per side, 2^28 pixels per frame or MaxFrames. */
  explicit FrameReader(Header header);
  virtual ~FrameReader() = default;

  const Header & GetHeader() const { return m_Header; }

  /** Throws if any of these frames was never written. It reads no pixels. */
  virtual void VerifyStored(const Indices & /*frames*/) const {}

  virtual void Read(const Request & request) const = 0;

protected:
  /** Has `read` store the window's rows of one frame, at full width and in the file's type, and delivers them. */
  void ReadWholeRows(const Request & request, std::size_t slot, const std::function<void(void *)> & read) const;

private:
  Header m_Header;
};

/** Some frames of a stack, in ascending order. */
struct Frames
{
  static Frames All(const FrameReader::Pointer & reader);

  FrameReader::Pointer reader;
  FrameReader::Indices indices;
  /** Optional. It covers all of the reader's frames. */
  std::shared_ptr<const FrameLog> log = nullptr;
};

/** For fresh memory that frames will be read into. */
void PrepareForFrames(void * memory, std::size_t bytes);

/** Frames that lie one after the other from `offset` on in `header.files[0]`, as they would in memory. */
FrameReader::Pointer OpenRawFrames(FrameReader::Header header, std::uint64_t offset);

/** Frames that `load` writes into memory, all at once, when the first is read. */
FrameReader::Pointer OpenFramesInMemory(FrameReader::Header header, std::function<void(void *)> load);

/** A stack with each row as a frame of its own. */
FrameReader::Pointer OpenRowsAsFrames(const Frames & frames);

} // namespace lamino
#pragma GCC visibility pop
