#include "laminoTiffFile.h"

#include "laminoError.h"

#include <fmt/core.h>
#include <tiffio.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <sstream>
#include <vector>

namespace lamino
{
namespace
{

int KeepError(TIFF * /*file*/, void * error, const char * /*module*/, const char * format, va_list arguments)
{
  const int cause = errno;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (auto & kept = *static_cast<std::string *>(error); kept.empty())
    kept = cause != 0 ? std::generic_category().message(cause) : text.data();
  return 1;
}

/** Stands for pixels that are left out. libtiff has no call for that, so it writes through the functions below. */
char hole = 0;

tmsize_t ReadStream(thandle_t stream, void * bytes, tmsize_t count)
{
  return static_cast<tmsize_t>(std::fread(bytes, 1, count, static_cast<std::FILE *>(stream)));
}

toff_t SeekStream(thandle_t stream, toff_t offset, int origin)
{
  auto * file = static_cast<std::FILE *>(stream);
  return fseeko(file, static_cast<off_t>(offset), origin) == 0 ? ftello(file) : -1;
}

tmsize_t WriteStream(thandle_t stream, void * bytes, tmsize_t count)
{
  auto * file = static_cast<std::FILE *>(stream);
  if (bytes != &hole)
    return static_cast<tmsize_t>(std::fwrite(bytes, 1, count, file));
  return ftruncate(fileno(file), static_cast<off_t>(SeekStream(file, count, SEEK_CUR))) == 0 ? count : -1;
}

template <typename T>
T GetField(TIFF * file, std::uint32_t tag, T value = {})
{
  TIFFGetFieldDefaulted(file, tag, &value);
  return value;
}

double ParseOr(const std::string & text, double value)
{
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

} // namespace

TiffFile::TiffFile(const std::filesystem::path & path)
{
  // "m": a mapped file that shrinks would end the program.
  Open([&](auto * options) { return TIFFOpenExt(path.c_str(), "rm", options); });
}

TiffFile::TiffFile(const std::filesystem::path & path, const TiffLayout & layout, std::size_t pages)
{
  constexpr std::size_t bytesPerDirectory = 1024;
  const char * mode = pages * (layout.GetBytes() + bytesPerDirectory) >= std::size_t{ 1 } << 32U ? "w8" : "w";
  std::FILE * stream = std::fopen(path.c_str(), "w+be");
  if (stream == nullptr)
    Fail(std::generic_category().message(errno) + ".");
  m_Stream.reset(stream, std::fclose);
  std::setvbuf(stream, nullptr, _IONBF, 0);
  Open([&](auto * options) {
    return TIFFClientOpenExt(
      path.c_str(), mode, stream, ReadStream, WriteStream, SeekStream, [](thandle_t) { return 0; },
      [](thandle_t own) { return SeekStream(own, 0, SEEK_END); }, nullptr, nullptr, options);
  });
}

void TiffFile::Open(const std::function<tiff *(TIFFOpenOptions *)> & open)
{
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, m_Error.get());
  TIFFOpenOptionsSetWarningHandlerExtR(
    options.get(), [](TIFF *, void *, const char *, const char *, va_list) { return 1; }, nullptr);
  errno = 0;
  TIFF * file = open(options.get());
  Check(file != nullptr);
  m_File.reset(file, TIFFClose);
}

void TiffFile::Check(bool succeeded) const
{
  if (!succeeded)
    Fail((m_Error->empty() ? "it is damaged or cut off" : *m_Error) + ".");
  errno = 0;
}

TiffLayout TiffFile::GetLayout() const
{
  TIFF * file = m_File.get();
  const auto bits = GetField<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE);
  const auto format = GetField<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT);
  const bool isFloat = format == SAMPLEFORMAT_IEEEFP;
  if (format > SAMPLEFORMAT_IEEEFP || !(bits == 32 || bits == 64 || (!isFloat && (bits == 8 || bits == 16))))
    Fail(fmt::format("its samples of {} bits are neither integers of 8 to 64 bits, nor float, nor double.", bits));
  if (const auto colours = GetField<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      colours != PHOTOMETRIC_MINISBLACK && colours != PHOTOMETRIC_RGB)
    Fail("it has a palette, an inverted grey scale or another colour space. Save it as plain grey values or RGB.");
  return { GetField<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH),
           GetField<std::uint32_t>(file, TIFFTAG_IMAGELENGTH),
           GetField<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL),
           bits / 8U,
           isFloat,
           format != SAMPLEFORMAT_UINT };
}

std::string TiffFile::GetImageJKey(const std::string & key) const
{
  const std::string description = GetField<const char *>(m_File.get(), TIFFTAG_IMAGEDESCRIPTION, "");
  std::istringstream lines(description.rfind("ImageJ=", 0) == 0 ? description : "");
  for (std::string line; std::getline(lines, line);)
    if (line.rfind(key + '=', 0) == 0)
      return line.substr(key.size() + 1);
  return {};
}

TiffCalibration TiffFile::GetCalibration() const
{
  TIFF * file = m_File.get();
  const std::array resolution{ GetField<float>(file, TIFFTAG_XRESOLUTION), GetField<float>(file, TIFFTAG_YRESOLUTION) };
  const auto unit = resolution[0] > 0 ? GetField<std::uint16_t>(file, TIFFTAG_RESOLUTIONUNIT) : RESUNIT_NONE;
  const double scale = unit == RESUNIT_CENTIMETER ? 10 : (unit == RESUNIT_INCH ? 25.4 : 1);
  TiffCalibration calibration;
  if (unit != RESUNIT_NONE || !GetImageJKey("unit").empty())
    calibration.unit = unit != RESUNIT_NONE ? "mm" : GetImageJKey("unit");
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const double spacing = scale * (axis < 2 ? 1 / resolution[axis] : ParseOr(GetImageJKey("spacing"), 0));
    calibration.spacing[axis] = spacing > 0 && std::isfinite(spacing) ? spacing : 1;
    calibration.origin[axis] -=
      ParseOr(GetImageJKey("xyz"[axis] + std::string("origin")), 0) * calibration.spacing[axis];
  }
  return calibration;
}

std::string TiffFile::GetSoftware() const
{
  return GetField<const char *>(m_File.get(), TIFFTAG_SOFTWARE, "");
}

void TiffFile::SetSoftware(const std::string & text)
{
  TIFFSetField(m_File.get(), TIFFTAG_SOFTWARE, text.c_str());
}

void TiffFile::VerifyWhole(const TiffLayout & layout, std::uint64_t fileBytes) const
{
  TIFF * file = m_File.get();
  const bool isTiled = TIFFIsTiled(file) != 0;
  const std::uint32_t pieces = isTiled ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
  double stored = 0;
  for (std::uint32_t piece = 0; piece < pieces; ++piece)
  {
    const std::uint64_t bytes = TIFFGetStrileByteCount(file, piece);
    Check(bytes > 0 && bytes <= fileBytes && TIFFGetStrileOffset(file, piece) <= fileBytes - bytes);
    stored += static_cast<double>(bytes);
  }
  // No method packs detector data tighter than this, so a header that claims more is damaged.
  const double maxRatio = GetField<std::uint16_t>(file, TIFFTAG_COMPRESSION) == COMPRESSION_NONE ? 1 : 65536;
  const double claimed =
    static_cast<double>(layout.width) * static_cast<double>(layout.height * layout.channels * layout.sampleBytes);
  Check(claimed > 0 && std::max(claimed, isTiled ? static_cast<double>(TIFFTileSize64(file)) : 0) <= stored * maxRatio);
}

std::vector<TiffPage> TiffFile::ListPages()
{
  TIFF * file = m_File.get();
  const auto count = [&](const char * key) { return std::strtoul(GetImageJKey(key).c_str(), nullptr, 10); };
  if (count("channels") > 1 || (count("slices") > 1 && count("frames") > 1))
    Fail("it is an ImageJ hyperstack, whose pages are not just slices. Split its channels and frames.");
  const std::size_t promised = count("images");
  const std::uint64_t fileBytes = TIFFGetSizeProc(file)(TIFFClientdata(file));
  std::vector<TiffPage> pages;
  for (bool isLast = false; !isLast;)
  {
    pages.push_back({ GetLayout(), TIFFCurrentDirOffset(file) });
    VerifyWhole(pages.back().layout, fileBytes);
    isLast = TIFFLastDirectory(file) != 0;
    Check(isLast || TIFFReadDirectory(file) == 1);
  }

  if (promised > pages.size())
    Fail(fmt::format("ImageJ wrote {} images into it, but only {} as TIFF pages. Save it as a BigTIFF.", promised,
                     pages.size()));
  return pages;
}

void TiffFile::ReadRows(const TiffPage & page, std::size_t firstRow, std::size_t rows, void * pixels)
{
  TIFF * file = m_File.get();
  Check(TIFFCurrentDirOffset(file) == page.offset || TIFFSetSubDirectory(file, page.offset) == 1);
  const TiffLayout layout = GetLayout();
  if (layout.Tie() != page.layout.Tie())
    Fail("it changed while it was read.");
  // A strip is a tile as wide as the page.
  const bool isTiled = TIFFIsTiled(file) != 0;
  const std::size_t tileWidth = isTiled ? GetField<std::uint32_t>(file, TIFFTAG_TILEWIDTH) : layout.width;
  const std::size_t tileHeight =
    isTiled ? GetField<std::uint32_t>(file, TIFFTAG_TILELENGTH)
            : std::min<std::size_t>(GetField<std::uint32_t>(file, TIFFTAG_ROWSPERSTRIP), layout.height);
  const std::size_t planes =
    GetField<std::uint16_t>(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? layout.channels : 1;
  const std::size_t pixelBytes = layout.channels * layout.sampleBytes;
  const std::size_t storedBytes = pixelBytes / planes;
  Check(tileWidth > 0 && tileHeight > 0);
  std::vector<char> tile(tileWidth * tileHeight * storedBytes);

  for (std::size_t plane = 0; plane < planes; ++plane)
    for (std::size_t top = firstRow / tileHeight * tileHeight; top < firstRow + rows; top += tileHeight)
      for (std::size_t left = 0; left < layout.width; left += tileWidth)
      {
        const std::size_t bottom = std::min(top + tileHeight, firstRow + rows);
        const std::size_t columns = std::min(tileWidth, layout.width - left);
        const auto bytes = static_cast<tmsize_t>(tile.size());
        const auto read = isTiled
                            ? TIFFReadEncodedTile(file, TIFFComputeTile(file, left, top, 0, plane), tile.data(), bytes)
                            : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, top, plane), tile.data(), bytes);
        Check(read >= static_cast<tmsize_t>((bottom - top) * tileWidth * storedBytes));
        const std::size_t run = planes == 1 ? columns : 1;
        for (std::size_t row = std::max(top, firstRow); row < bottom; ++row)
          for (std::size_t column = 0; column < columns; column += run)
            std::memcpy(static_cast<char *>(pixels) + ((row - firstRow) * layout.width + left + column) * pixelBytes +
                          plane * storedBytes,
                        &tile[((row - top) * tileWidth + column) * storedBytes], run * storedBytes);
      }
}

std::uint64_t TiffFile::WritePage(const TiffLayout & layout, const TiffCalibration & calibration, const void * pixels)
{
  // TIFF knows no millimetres.
  const bool isMetric = calibration.unit == "mm";
  const double scale = isMetric ? 0.1 : 1;
  const auto & [spacing, origin, unit] = calibration;
  const bool isRgb = layout.channels == 3 || layout.channels == 4;
  const std::vector<std::uint16_t> extraSamples(
    layout.channels - (isRgb ? 3 : 1), layout.channels <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);

  TIFF * file = m_File.get();
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(layout.width));
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(layout.height));
  TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(layout.height));
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(layout.channels));
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * layout.sampleBytes));
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
               layout.isFloat ? SAMPLEFORMAT_IEEEFP : (layout.isSigned ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT));
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, isRgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (!extraSamples.empty())
    TIFFSetField(file, TIFFTAG_EXTRASAMPLES, static_cast<int>(extraSamples.size()), extraSamples.data());
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, isMetric ? RESUNIT_CENTIMETER : RESUNIT_NONE);
  TIFFSetField(file, TIFFTAG_XRESOLUTION, 1 / (spacing[0] * scale));
  TIFFSetField(file, TIFFTAG_YRESOLUTION, 1 / (spacing[1] * scale));
  // ImageJ's origin is the index at which a coordinate is zero.
  if (!m_HasPages)
    TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION,
                 fmt::format("ImageJ=1.11a\nunit={}\nspacing={}\nxorigin={}\nyorigin={}\nzorigin={}\n",
                             isMetric ? "cm" : unit, spacing[2] * scale, -origin[0] / spacing[0],
                             -origin[1] / spacing[1], -origin[2] / spacing[2])
                   .c_str());
  m_HasPages = true;
  const auto bytes = static_cast<tmsize_t>(layout.GetBytes());
  errno = 0;
  Check(TIFFWriteRawStrip(file, 0, pixels != nullptr ? const_cast<void *>(pixels) : &hole, bytes) == bytes);
  const std::uint64_t offset = TIFFGetStrileOffset(file, 0);
  Check(TIFFWriteDirectory(file) == 1);
  return offset;
}

} // namespace lamino
