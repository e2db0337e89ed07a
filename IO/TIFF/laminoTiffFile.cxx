#include "laminoTiffFile.h"

#include "laminoError.h"
#include "laminoFile.h"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>

namespace lamino
{
namespace
{

class FileStream : public TiffStream
{
public:
  /** With the offset of a `directory`, libtiff takes that for the file's first. It would otherwise walk through all
   * directories before it goes to any. */
  FileStream(const std::filesystem::path & path, std::uint64_t directory)
    : m_File(path, O_RDONLY)
    , m_Size(std::filesystem::file_size(path))
  {
    if (directory == 0)
      return;
    m_Header.resize(8);
    m_File.Read(0, m_Header.data(), m_Header.size());
    const std::size_t width = m_Header[2] + m_Header[3] == TIFF_VERSION_BIG ? 8 : 4;
    m_Header.resize(2 * width);
    for (std::size_t byte = 0; byte < width; ++byte)
      m_Header[m_Header[0] == 'I' ? width + byte : 2 * width - 1 - byte] = static_cast<char>(directory >> 8 * byte);
  }

  bool Read(std::uint64_t offset, char * bytes, std::size_t count) const override
  {
    if (offset > m_Size || !m_File.Read(offset, bytes, count))
      return false;
    if (offset < m_Header.size())
      m_Header.copy(bytes, count, offset);
    return true;
  }

  std::uint64_t GetSize() const override { return m_Size; }

private:
  File m_File;
  std::uint64_t m_Size;
  /** Stands in for the file's first bytes. */
  std::string m_Header;
};

std::unique_ptr<TiffStream> OpenStream(const std::filesystem::path & path, std::uint64_t directory)
try
{
  return std::make_unique<FileStream>(path, directory);
}
catch (const std::system_error & error)
{
  Fail(error.code().message() + ".");
}

template <typename T>
T GetField(TIFF * file, std::uint32_t tag, T value = {})
{
  TIFFGetFieldDefaulted(file, tag, &value);
  return value;
}

/** How the upright page comes from the stored one. */
struct Orientation
{
  explicit Orientation(TIFF * file)
  {
    const auto code = GetField<std::uint16_t>(file, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    isTransposed = code >= ORIENTATION_LEFTTOP;
    reversesX = code == ORIENTATION_TOPRIGHT || code == ORIENTATION_BOTRIGHT || code == ORIENTATION_RIGHTTOP ||
                code == ORIENTATION_RIGHTBOT;
    reversesY = code == ORIENTATION_BOTRIGHT || code == ORIENTATION_BOTLEFT || code == ORIENTATION_RIGHTBOT ||
                code == ORIENTATION_LEFTBOT;
  }

  bool isTransposed;
  /** Of the upright page. */
  bool reversesX;
  bool reversesY;
};

} // namespace

// "O" loads only the offsets that are needed, and "c" keeps libtiff from cutting a large strip into small ones.
TiffFile::TiffFile(const std::filesystem::path & path, const TiffPage & page)
  : m_Stream(OpenStream(path, page.offset))
  , m_Handle(*m_Stream, page.depth > 1 ? "rOc" : "r")
{}

TiffLayout TiffFile::GetLayout() const
{
  TIFF * file = m_Handle.Get();
  const auto bits = GetField<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE);
  const auto format = GetField<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT);
  const auto type = PixelType::Find(bits / 8U, format == SAMPLEFORMAT_IEEEFP, format != SAMPLEFORMAT_UINT);
  if (format > SAMPLEFORMAT_IEEEFP || bits % 8 != 0 || !type)
    Fail(fmt::format("its samples of {} bits are neither integers of 8 to 64 bits, nor float, nor double.", bits));
  if (const auto colours = GetField<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      colours != PHOTOMETRIC_MINISBLACK && colours != PHOTOMETRIC_RGB)
    Fail("it has a palette, an inverted grey scale or another colour space. Save it as plain grey values or RGB.");
  const bool isTransposed = Orientation(file).isTransposed;
  return { GetField<std::uint32_t>(file, isTransposed ? TIFFTAG_IMAGELENGTH : TIFFTAG_IMAGEWIDTH),
           GetField<std::uint32_t>(file, isTransposed ? TIFFTAG_IMAGEWIDTH : TIFFTAG_IMAGELENGTH),
           GetField<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL), *type };
}

std::size_t TiffFile::CountPlanes() const
{
  return GetField<std::uint16_t>(m_Handle.Get(), TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE
           ? GetField<std::uint16_t>(m_Handle.Get(), TIFFTAG_SAMPLESPERPIXEL)
           : 1;
}

std::string TiffFile::GetDescription() const
{
  return GetField<const char *>(m_Handle.Get(), TIFFTAG_IMAGEDESCRIPTION, "");
}

std::string TiffFile::GetSoftware() const
{
  return GetField<const char *>(m_Handle.Get(), TIFFTAG_SOFTWARE, "");
}

std::size_t TiffFile::CountMetaMorphPlanes() const
{
  constexpr std::uint32_t uic2Tag = 33629;
  return TIFFFindField(m_Handle.Get(), uic2Tag, TIFF_ANY) != nullptr ? FindEntry(uic2Tag).count : 0;
}

std::uint64_t TiffFile::ReadNumber(std::uint64_t offset, std::size_t bytes) const
{
  std::array<char, 8> digits{};
  m_Handle.Check(m_Stream->Read(offset, digits.data(), bytes));
  std::uint64_t number = 0;
  for (std::size_t byte = 0; byte < bytes; ++byte)
    number =
      number << 8U | static_cast<unsigned char>(digits[TIFFIsBigEndian(m_Handle.Get()) != 0 ? byte : bytes - 1 - byte]);
  return number;
}

TiffFile::Entry TiffFile::FindEntry(std::uint32_t tag) const
{
  // An entry is a tag, a type, a count, and the values or their offset.
  const std::size_t word = TIFFIsBigTIFF(m_Handle.Get()) != 0 ? 8 : 4;
  const std::size_t countBytes = word == 8 ? 8 : 2;
  const std::uint64_t directory = TIFFCurrentDirOffset(m_Handle.Get());
  std::uint64_t at = directory + countBytes;
  for (std::uint64_t left = ReadNumber(directory, countBytes); left > 0; --left, at += 4 + 2 * word)
    if (ReadNumber(at, 2) == tag)
    {
      const std::size_t bytes = TIFFDataWidth(static_cast<TIFFDataType>(ReadNumber(at + 2, 2)));
      const std::uint64_t count = ReadNumber(at + 4, word);
      return { count * bytes <= word ? at + 4 + word : ReadNumber(at + 4 + word, word), count, bytes };
    }
  return {};
}

std::uint64_t TiffFile::ReadElement(const Entry & entry, std::size_t index) const
{
  m_Handle.Check(index < entry.count);
  return ReadNumber(entry.offset + index * entry.elementBytes, entry.elementBytes);
}

std::pair<std::uint64_t, std::uint64_t> TiffFile::Locate(const TiffPage & page, std::uint32_t piece) const
{
  TIFF * file = m_Handle.Get();
  if (page.depth == 1 || TIFFIsTiled(file) != 0)
    return { TIFFGetStrileOffset(file, piece) + (page.depth == 1 ? page.layer * page.layout.GetBytes() : 0),
             TIFFGetStrileByteCount(file, piece) };
  const std::size_t perLayer = TIFFNumberOfStrips(file) / CountPlanes();
  const std::size_t index = (piece / perLayer * page.depth + page.layer) * perLayer + piece % perLayer;
  const std::pair place(ReadElement(FindEntry(TIFFTAG_STRIPOFFSETS), index),
                        ReadElement(FindEntry(TIFFTAG_STRIPBYTECOUNTS), index));
  m_Handle.Check(place.second <= m_Stream->GetSize() && place.first <= m_Stream->GetSize() - place.second);
  return place;
}

TiffDirectory TiffFile::DescribeDirectory() const
{
  TIFF * file = m_Handle.Get();
  const bool isTiled = TIFFIsTiled(file) != 0;
  const TiffPage page{ GetLayout(), TIFFCurrentDirOffset(file), 0, GetField<std::uint32_t>(file, TIFFTAG_IMAGEDEPTH, 1),
                       isTiled ? GetField<std::uint32_t>(file, TIFFTAG_TILEDEPTH, 1) : 1 };
  m_Handle.Check(page.depth > 0 && page.tileDepth > 0);
  const std::uint64_t fileBytes = m_Stream->GetSize();
  const std::uint32_t pieces = isTiled ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
  const bool isCompressed = GetField<std::uint16_t>(file, TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  const std::uint64_t start = TIFFGetStrileOffset(file, 0);
  bool isPlain = !isTiled && !isCompressed && page.depth == 1;
  std::uint64_t stored = 0;
  for (std::uint32_t piece = 0; piece < pieces; ++piece)
  {
    const std::uint64_t offset = TIFFGetStrileOffset(file, piece);
    const std::uint64_t bytes = TIFFGetStrileByteCount(file, piece);
    m_Handle.Check(bytes > 0 && bytes <= fileBytes && offset <= fileBytes - bytes);
    isPlain = isPlain && offset == start + stored;
    stored += bytes;
  }
  // No method packs detector data tighter than this, so a header that claims more is damaged.
  const double maxRatio = isCompressed ? 65536 : 1;
  const TiffLayout & layout = page.layout;
  const double claimed = static_cast<double>(layout.width) * static_cast<double>(isTiled ? page.depth : 1) *
                         static_cast<double>(layout.height * layout.GetPixelBytes());
  const double tileBytes =
    isTiled ? static_cast<double>(TIFFTileSize64(file)) * static_cast<double>(page.tileDepth) : 0;
  m_Handle.Check(claimed > 0 && std::max(claimed, tileBytes) <= static_cast<double>(stored) * maxRatio);
  if (!isTiled && page.depth > 1)
  {
    // The loop above saw only the first layer.
    const Entry offsets = FindEntry(TIFFTAG_STRIPOFFSETS);
    const Entry counts = FindEntry(TIFFTAG_STRIPBYTECOUNTS);
    m_Handle.Check(offsets.count >= page.depth && offsets.count == counts.count);
    m_Handle.Check(ReadElement(offsets, offsets.count - 1) + ReadElement(counts, counts.count - 1) <= fileBytes);
  }
  const auto unit = GetField<std::uint16_t>(file, TIFFTAG_RESOLUTIONUNIT);
  return { page,
           GetDescription(),
           isPlain ? (fileBytes - start) / layout.GetBytes() : 1,
           GetSoftware(),
           { GetField<float>(file, TIFFTAG_XRESOLUTION), GetField<float>(file, TIFFTAG_YRESOLUTION) },
           unit == RESUNIT_CENTIMETER ? "cm" : (unit == RESUNIT_INCH ? "inch" : ""),
           Orientation(file).isTransposed };
}

std::vector<TiffDirectory> TiffFile::ListDirectories()
{
  std::vector<TiffDirectory> directories{ DescribeDirectory() };
  while (TIFFLastDirectory(m_Handle.Get()) == 0)
  {
    m_Handle.Check(TIFFReadDirectory(m_Handle.Get()) == 1);
    directories.push_back(DescribeDirectory());
  }
  return directories;
}

std::size_t TiffFile::ReadTile(
  const TiffPage & page, std::size_t left, std::size_t top, std::size_t plane, std::vector<char> & tile) const
{
  TIFF * file = m_Handle.Get();
  const bool isTiled = TIFFIsTiled(file) != 0;
  const std::uint32_t piece =
    isTiled ? TIFFComputeTile(file, left, top, page.layer, plane) : TIFFComputeStrip(file, top, plane);
  auto bytes = static_cast<tmsize_t>(tile.size());
  if (page.layer == 0 && page.depth == 1)
  {
    bytes = (isTiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, piece, tile.data(), bytes);
    m_Handle.Check(bytes >= 0);
    return bytes;
  }
  // Those calls would stop after one layer.
  const auto [offset, count] = Locate(page, piece);
  std::vector<char> stored(count);
  if (!isTiled)
    bytes = std::min(bytes, TIFFVStripSize(file, GetField<std::uint32_t>(file, TIFFTAG_IMAGELENGTH) - top));
  m_Handle.Check(m_Stream->Read(offset, stored.data(), count) &&
                 TIFFReadFromUserBuffer(file, piece, stored.data(), static_cast<tmsize_t>(count), tile.data(), bytes) ==
                   1);
  return bytes;
}

void TiffFile::ReadStoredRows(const TiffPage & page,
                              std::size_t firstRow,
                              std::size_t rows,
                              const std::vector<Target> & targets) const
{
  TIFF * file = m_Handle.Get();
  const std::size_t width = GetField<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH);
  // A strip is a tile as wide as the page.
  const bool isTiled = TIFFIsTiled(file) != 0;
  const std::size_t tileWidth = isTiled ? GetField<std::uint32_t>(file, TIFFTAG_TILEWIDTH) : width;
  const std::size_t tileHeight = isTiled ? GetField<std::uint32_t>(file, TIFFTAG_TILELENGTH)
                                         : std::min(GetField<std::uint32_t>(file, TIFFTAG_ROWSPERSTRIP),
                                                    GetField<std::uint32_t>(file, TIFFTAG_IMAGELENGTH));
  const std::size_t planes = CountPlanes();
  const std::size_t pixelBytes = page.layout.GetPixelBytes();
  const std::size_t storedBytes = pixelBytes / planes;
  m_Handle.Check(tileWidth > 0 && tileHeight > 0);
  std::vector<char> tile(tileWidth * tileHeight * page.tileDepth * storedBytes);

  for (std::size_t plane = 0; plane < planes; ++plane)
    for (std::size_t top = firstRow / tileHeight * tileHeight; top < firstRow + rows; top += tileHeight)
      for (std::size_t left = 0; left < width; left += tileWidth)
      {
        const std::size_t bottom = std::min(top + tileHeight, firstRow + rows);
        const std::size_t columns = std::min(tileWidth, width - left);
        const std::size_t run = planes == 1 ? columns : 1;
        const std::size_t read = ReadTile(page, left, top, plane, tile);
        for (const auto & [layer, pixels] : targets)
        {
          const std::size_t rowsAbove = layer % page.tileDepth * tileHeight;
          m_Handle.Check(read >= (rowsAbove + bottom - top) * tileWidth * storedBytes);
          for (std::size_t row = std::max(top, firstRow); row < bottom; ++row)
            for (std::size_t column = 0; column < columns; column += run)
              std::memcpy(static_cast<char *>(pixels) + ((row - firstRow) * width + left + column) * pixelBytes +
                            plane * storedBytes,
                          &tile[((rowsAbove + row - top) * tileWidth + column) * storedBytes], run * storedBytes);
        }
      }
}

void TiffFile::ReadRows(const std::filesystem::path & path,
                        const TiffPage & page,
                        std::size_t firstRow,
                        std::size_t rows,
                        const std::vector<Target> & targets)
{
  const TiffFile file(path, page);
  const TiffLayout layout = file.GetLayout();
  if (layout.Tie() != page.layout.Tie())
    Fail("it changed while it was read.");
  const auto [isTransposed, reversesX, reversesY] = Orientation(file.m_Handle.Get());
  if (!isTransposed && !reversesX && !reversesY)
    return file.ReadStoredRows(page, firstRow, rows, targets);

  const std::size_t pixelBytes = layout.GetPixelBytes();
  const std::size_t first = reversesY ? layout.height - firstRow - rows : firstRow;
  const std::size_t bytes = (isTransposed ? layout.height : rows) * layout.width * pixelBytes;
  std::vector<char> stored(targets.size() * bytes);
  std::vector<Target> interim = targets;
  for (std::size_t index = 0; index < targets.size(); ++index)
    interim[index].pixels = &stored[index * bytes];
  file.ReadStoredRows(page, isTransposed ? 0 : first, isTransposed ? layout.width : rows, interim);
  const std::size_t run = isTransposed || reversesX ? 1 : layout.width;
  for (std::size_t index = 0; index < targets.size(); ++index)
    for (std::size_t row = 0; row < rows; ++row)
      for (std::size_t column = 0; column < layout.width; column += run)
      {
        const std::size_t x = reversesX ? layout.width - 1 - column : column;
        const std::size_t y = reversesY ? rows - 1 - row : row;
        const std::size_t source = isTransposed ? x * layout.height + first + y : y * layout.width + x;
        std::memcpy(static_cast<char *>(targets[index].pixels) + (row * layout.width + column) * pixelBytes,
                    &stored[index * bytes + source * pixelBytes], run * pixelBytes);
      }
}

} // namespace lamino
