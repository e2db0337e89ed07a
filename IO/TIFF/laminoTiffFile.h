#pragma once

#include "laminoPixelType.h"
#include "laminoTiffHandle.h"

#include <array>
#include <filesystem>
#include <memory>
#include <tuple>
#include <vector>

namespace lamino
{

/** The shape of a page, once it is upright. Its channels are interleaved in memory. */
struct TiffLayout
{
  std::size_t width;
  std::size_t height;
  std::size_t channels;
  PixelType type;

  std::size_t GetPixelBytes() const { return channels * type.bytes; }
  std::size_t GetBytes() const { return width * height * GetPixelBytes(); }
  auto Tie() const { return std::tie(width, height, channels, type.bytes, type.isFloat, type.isSigned); }
};

/** One plane of pixels. A directory may hold many, as its layers. */
struct TiffPage
{
  TiffLayout layout;
  /** Of its directory. */
  std::uint64_t offset;
  std::size_t layer = 0;
  /** The layers that the directory's tags state. Those that only a description states follow the first. */
  std::size_t depth = 1;
  /** The layers that are decoded together. */
  std::size_t tileDepth = 1;

  bool IsDecodedWith(const TiffPage & other) const
  {
    return offset == other.offset && layer / tileDepth == other.layer / tileDepth;
  }
};

struct TiffDirectory
{
  /** Its first layer. */
  TiffPage page;
  std::string description;
  /** How many layers the file has room for from the first on, if that is stored plainly, and else 1. */
  std::size_t room;
  std::string software;
  /** Along the stored rows and columns, or 0. */
  std::array<double, 2> pixelsPerUnit;
  /** "cm", "inch" or empty. */
  std::string unit;
  /** Whether the upright page's rows are stored as columns. */
  bool isTransposed;
};

/** Reads the directories and pixels of a TIFF file. Failures throw with the bare cause. */
class TiffFile
{
public:
  /** At the directory of `page`, or else at the first. */
  explicit TiffFile(const std::filesystem::path & path, const TiffPage & page = {});

  /** These are of the current directory. */
  std::string GetDescription() const;
  std::string GetSoftware() const;
  /** The planes that MetaMorph's tags state, or 0. */
  std::size_t CountMetaMorphPlanes() const;

  /** Goes through all directories. Throws for one that is cut off, or whose pixels are not plain grey values or RGB. */
  std::vector<TiffDirectory> ListDirectories();

  struct Target
  {
    std::size_t layer;
    void * pixels;
  };

  /** Reads upright rows of some layers that are decoded with `page`. Each target has room for `rows` rows. */
  static void ReadRows(const std::filesystem::path & path,
                       const TiffPage & page,
                       std::size_t firstRow,
                       std::size_t rows,
                       const std::vector<Target> & targets);

private:
  /** An array in the current directory. */
  struct Entry
  {
    std::uint64_t offset;
    std::uint64_t count;
    std::size_t elementBytes;
  };

  TiffLayout GetLayout() const;
  std::size_t CountPlanes() const;
  TiffDirectory DescribeDirectory() const;

  std::uint64_t ReadNumber(std::uint64_t offset, std::size_t bytes) const;
  Entry FindEntry(std::uint32_t tag) const;
  std::uint64_t ReadElement(const Entry & entry, std::size_t index) const;

  /** The offset and bytes of a strip or tile in any layer. libtiff knows only the strips of the first. */
  std::pair<std::uint64_t, std::uint64_t> Locate(const TiffPage & page, std::uint32_t piece) const;

  /** Decodes the strip or tile that starts at this pixel, and gives its bytes. */
  std::size_t ReadTile(
    const TiffPage & page, std::size_t left, std::size_t top, std::size_t plane, std::vector<char> & tile) const;
  void ReadStoredRows(const TiffPage & page,
                      std::size_t firstRow,
                      std::size_t rows,
                      const std::vector<Target> & targets) const;

  std::unique_ptr<TiffStream> m_Stream;
  TiffHandle m_Handle;
};

} // namespace lamino
