#include "laminoTiffWriter.h"

#include "laminoError.h"
#include "laminoFile.h"
#include "laminoFileNames.h"
#include "laminoImageJKeys.h"

#include <fmt/core.h>
#include <tiffio.h>

#include <cmath>

namespace lamino
{
namespace
{

constexpr std::uint64_t PixelOffset = 16;

/** A file's header, a gap for its pixels, and its directories. They stay in memory until they are complete. */
class FileWithGap : public TiffStream
{
public:
  explicit FileWithGap(std::uint64_t gapBytes)
    : m_GapEnd(PixelOffset + gapBytes)
  {}

  bool Read(std::uint64_t offset, char * bytes, std::size_t count) const override
  {
    const std::string & part = offset < PixelOffset ? m_Header : m_Directories;
    const std::uint64_t start = offset < PixelOffset ? offset : offset - m_GapEnd;
    return start <= part.size() && part.copy(bytes, count, start) == count;
  }

  bool Write(std::uint64_t offset, const char * bytes, std::size_t count) override
  {
    if (offset < PixelOffset)
      m_Header.replace(offset, count, bytes, count);
    else if (offset >= m_GapEnd)
    {
      m_Directories.resize(std::max(m_Directories.size(), offset - m_GapEnd));
      m_Directories.replace(offset - m_GapEnd, count, bytes, count);
    }
    return true;
  }

  std::uint64_t GetSize() const override { return m_Strip.value_or(m_GapEnd + m_Directories.size()); }

  /** Gives the directory that `tiff` is writing one strip in the gap. libtiff has no call for that, but puts a strip at
   * what it takes for the file's end. */
  void PlaceStrip(const TiffHandle & tiff, std::uint64_t offset, std::size_t bytes)
  {
    m_Strip = offset;
    char unread = 0;
    const tmsize_t written = TIFFWriteRawStrip(tiff.Get(), 0, &unread, static_cast<tmsize_t>(bytes));
    m_Strip.reset();
    tiff.Check(written == static_cast<tmsize_t>(bytes) && TIFFGetStrileOffset(tiff.Get(), 0) == offset);
  }

  void Save(const std::filesystem::path & path) const
  {
    File file(path, O_WRONLY | O_CREAT | O_TRUNC);
    file.Write(0, m_Header.data(), m_Header.size());
    file.Write(m_GapEnd, m_Directories.data(), m_Directories.size());
    file.Close();
  }

private:
  std::uint64_t m_GapEnd;
  std::string m_Header = std::string(PixelOffset, '\0');
  std::string m_Directories;
  std::optional<std::uint64_t> m_Strip;
};

std::string DescribeForImageJ(const TiffHeader & header, const Calibration & calibration)
{
  std::string text = "ImageJ=1.11a\n";
  if (header.slices * header.channelPages > 1)
    text += fmt::format("images={}\n", header.slices * header.channelPages);
  if (header.channelPages > 1)
    text += fmt::format("channels={}\nhyperstack=true\nmode=grayscale\n", header.channelPages);
  if (header.slices > 1)
    text += fmt::format("{}={}\n", header.isTimeSeries ? "frames" : "slices", header.slices);
  return text + ImageJKeys::Format(calibration);
}

/** OME has no direction, so ImageJ's keys go into the image's description. */
std::string DescribeForOme(const TiffHeader & header, const Calibration & calibration)
{
  const TiffLayout & layout = header.layout;
  if (!layout.type.isFloat && layout.type.bytes == 8)
    Fail("OME-TIFF holds no integers of 64 bits. Try .tif.");
  const std::string type = layout.type.isFloat ? (layout.type.bytes == 4 ? "float" : "double") : layout.type.GetName();
  // Micrometres are OME's default.
  const Calibration physical = calibration.ConvertTo(calibration.unit == "cm" ? "mm" : "um");
  std::string sizes;
  for (std::size_t axis = 0; axis < 3 && physical.unit != Calibration::NoUnit; ++axis)
    sizes += fmt::format(fmt::runtime(physical.unit == "mm" ? R"( PhysicalSize{0}="{1:.15g}" PhysicalSize{0}Unit="mm")"
                                                            : R"( PhysicalSize{0}="{1:.15g}")"),
                         "XYZ"[axis], physical.spacing[axis]);
  std::string channels;
  for (std::size_t channel = 0; channel < header.channelPages; ++channel)
    channels += fmt::format(R"(<Channel ID="Channel:0:{}" SamplesPerPixel="{}"/>)", channel, layout.channels);
  return fmt::format(
    R"(<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)"
    R"(<Image ID="Image:0"><Description>{}</Description><Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="{}" )"
    R"(SizeX="{}" SizeY="{}" SizeC="{}" SizeZ="{}" SizeT="{}" Interleaved="{}"{}>{}<TiffData IFD="0" PlaneCount="{}"/>)"
    "</Pixels></Image></OME>",
    DescribeForImageJ(header, physical), type, layout.width, layout.height, layout.channels * header.channelPages,
    header.isTimeSeries ? 1 : header.slices, header.isTimeSeries ? header.slices : 1, layout.channels > 1, sizes,
    channels, header.slices * header.channelPages);
}

void SetPageFields(TIFF * file, const TiffLayout & layout, const Calibration & calibration)
{
  const bool isRgb = layout.channels == 3 || layout.channels == 4;
  const std::vector<std::uint16_t> extraSamples(
    layout.channels - (isRgb ? 3 : 1), layout.channels <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(layout.width));
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(layout.height));
  TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(layout.height));
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(layout.channels));
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * layout.type.bytes));
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
               layout.type.isFloat ? SAMPLEFORMAT_IEEEFP
                                   : (layout.type.isSigned ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT));
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, isRgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (!extraSamples.empty())
    TIFFSetField(file, TIFFTAG_EXTRASAMPLES, static_cast<int>(extraSamples.size()), extraSamples.data());
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, calibration.unit == "cm" ? RESUNIT_CENTIMETER : RESUNIT_NONE);
  TIFFSetField(file, TIFFTAG_XRESOLUTION, 1 / calibration.spacing[0]);
  TIFFSetField(file, TIFFTAG_YRESOLUTION, 1 / calibration.spacing[1]);
}

/** TIFF knows no millimetres and no negative spacing. */
Calibration AdaptToTiff(Calibration calibration)
{
  for (std::size_t element = 0; element < 9; ++element)
    if (calibration.spacing[element % 3] < 0)
      calibration.direction[element] = 0 - calibration.direction[element];
  for (double & spacing : calibration.spacing)
    spacing = std::abs(spacing);
  return FindUnitRatio(calibration.unit, "mm") == 1.0 ? calibration.ConvertTo("cm") : calibration;
}

} // namespace

std::uint64_t WriteTiffHeader(const std::filesystem::path & path, const TiffHeader & header)
{
  constexpr std::size_t bytesPerDirectory = 1024;
  const Calibration calibration = AdaptToTiff(header.calibration);
  const std::string description =
    (GetExtension(path).starts_with(".ome.") ? DescribeForOme : DescribeForImageJ)(header, calibration);
  const std::size_t pages = header.slices * header.channelPages;
  const std::size_t bytes = header.layout.GetBytes();
  const std::size_t total = pages * (bytes + bytesPerDirectory) + description.size() + header.software.size();
  FileWithGap stream(pages * bytes);
  const TiffHandle file(stream, total >= std::size_t{ 1 } << 32U ? "w8" : "w");
  TIFFSetField(file.Get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
  if (!header.software.empty())
    TIFFSetField(file.Get(), TIFFTAG_SOFTWARE, header.software.c_str());
  for (std::size_t page = 0; page < pages; ++page)
  {
    SetPageFields(file.Get(), header.layout, calibration);
    stream.PlaceStrip(file, PixelOffset + page * bytes, bytes);
    file.Check(TIFFWriteDirectory(file.Get()) == 1);
  }
  stream.Save(path);
  return PixelOffset;
}

} // namespace lamino
