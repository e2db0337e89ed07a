#include "laminoTiffFile.h"

#include "laminoError.h"

#include <fmt/core.h>
#include <tiffio.h>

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
  Open(path, "rm");
}

TiffFile::TiffFile(const std::filesystem::path & path, const TiffLayout & layout, std::size_t pages)
{
  constexpr std::size_t bytesPerDirectory = 1024;
  Open(path, pages * (layout.GetBytes() + bytesPerDirectory) >= std::size_t{ 1 } << 32U ? "w8" : "w");
}

void TiffFile::Open(const std::filesystem::path & path, const char * mode)
{
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, m_Error.get());
  TIFFOpenOptionsSetWarningHandlerExtR(
    options.get(), [](TIFF *, void *, const char *, const char *, va_list) { return 1; }, nullptr);
  errno = 0;
  TIFF * file = TIFFOpenExt(path.c_str(), mode, options.get());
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

void TiffFile::ReadPage(void * pixels) const
{
  // A strip is a tile as wide as the page.
  TIFF * file = m_File.get();
  const TiffLayout layout = GetLayout();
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

  std::uint32_t index = 0;
  for (std::size_t plane = 0; plane < planes; ++plane)
    for (std::size_t top = 0; top < layout.height; top += tileHeight)
      for (std::size_t left = 0; left < layout.width; left += tileWidth)
      {
        const std::size_t rows = std::min(tileHeight, layout.height - top);
        const std::size_t columns = std::min(tileWidth, layout.width - left);
        const auto read = (isTiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, index++, tile.data(),
                                                                                 static_cast<tmsize_t>(tile.size()));
        Check(read >= static_cast<tmsize_t>(rows * tileWidth * storedBytes));
        const std::size_t run = planes == 1 ? columns : 1;
        for (std::size_t row = 0; row < rows; ++row)
          for (std::size_t column = 0; column < columns; column += run)
            std::memcpy(static_cast<char *>(pixels) + ((top + row) * layout.width + left + column) * pixelBytes +
                          plane * storedBytes,
                        &tile[(row * tileWidth + column) * storedBytes], run * storedBytes);
      }
}

bool TiffFile::GoToNextPage()
{
  if (TIFFLastDirectory(m_File.get()) != 0)
    return false;
  Check(TIFFReadDirectory(m_File.get()) == 1);
  return true;
}

void TiffFile::WritePage(const TiffLayout & layout, const TiffCalibration & calibration, const void * pixels)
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
  Check(TIFFWriteRawStrip(file, 0, const_cast<void *>(pixels), bytes) == bytes && TIFFWriteDirectory(file) == 1);
}

} // namespace lamino
