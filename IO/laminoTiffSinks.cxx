#include "laminoError.h"
#include "laminoVolumeSink.h"

#include <fmt/core.h>
#include <itkMultiThreaderBase.h>
#include <tiffio.h>

#include <cstdarg>

namespace lamino
{
namespace
{

/** A TIFF file that takes float slices as pages. */
class TiffFile
{
public:
  TiffFile(const std::filesystem::path & path, const VolumeSink::Target & target, std::size_t pages)
    : m_Target(target)
    , m_Size(target.grid->GetLargestPossibleRegion().GetSize())
  {
    constexpr std::size_t bytesPerDirectory = 1024;
    const bool isBig = pages * (m_Size[0] * m_Size[1] * sizeof(float) + bytesPerDirectory) >= std::size_t{ 1 } << 32U;
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, &m_Error);
    errno = 0;
    m_File.reset(TIFFOpenExt(path.c_str(), isBig ? "w8" : "w", options.get()));
    Check(m_File != nullptr);
  }

  /** `firstSlice` is the slice that this file starts with. */
  void AddPage(const float * pixels, std::size_t firstSlice)
  {
    // TIFF knows no millimetres.
    const bool isMetric = m_Target.unit == LengthUnit::Millimetre;
    const auto spacing = m_Target.grid->GetSpacing();
    const double scale = isMetric ? 0.1 : 1;
    const auto origin = m_Target.grid->GetOrigin();
    // ImageJ's keys hold what TIFF has no tags for. Its origin is the index at which a coordinate is zero.
    const std::string description =
      fmt::format("ImageJ=1.11a\nunit={}\nspacing={}\nxorigin={}\nyorigin={}\nzorigin={}\n", isMetric ? "cm" : "pixel",
                  spacing[2] * scale, -origin[0] / spacing[0], -origin[1] / spacing[1],
                  -origin[2] / spacing[2] - static_cast<double>(firstSlice));

    TIFF * file = m_File.get();
    TIFFSetField(file, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(m_Size[0]));
    TIFFSetField(file, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(m_Size[1]));
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(m_Size[1]));
    TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 32);
    TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, isMetric ? RESUNIT_CENTIMETER : RESUNIT_NONE);
    TIFFSetField(file, TIFFTAG_XRESOLUTION, 1 / (spacing[0] * scale));
    TIFFSetField(file, TIFFTAG_YRESOLUTION, 1 / (spacing[1] * scale));
    if (m_Pages++ == 0)
      TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    const auto bytes = static_cast<tmsize_t>(m_Size[0] * m_Size[1] * sizeof(float));
    errno = 0;
    Check(TIFFWriteRawStrip(file, 0, const_cast<float *>(pixels), bytes) == bytes && TIFFWriteDirectory(file) == 1);
  }

private:
  static int KeepError(TIFF * /*file*/, void * error, const char * /*module*/, const char * format, va_list arguments)
  {
    const int cause = errno;
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    *static_cast<std::string *>(error) = cause != 0 ? std::generic_category().message(cause) : text.data();
    return 1;
  }

  void Check(bool succeeded) const
  {
    if (!succeeded)
      Fail(fmt::format("Cannot write '{}': {}.", m_Target.output.GetName(), m_Error));
  }

  VolumeSink::Target m_Target;
  itk::Size<3> m_Size;
  std::size_t m_Pages = 0;
  std::string m_Error;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> m_File{ nullptr, TIFFClose };
};

class TiffStackSink : public VolumeSink
{
public:
  explicit TiffStackSink(const Target & target)
    : m_Size(target.grid->GetLargestPossibleRegion().GetSize())
    , m_File(target.output.GetPath(), target, m_Size[2])
  {}

  void WriteSlices(std::size_t /*first*/, std::size_t count, const float * voxels) override
  {
    for (std::size_t slice = 0; slice < count; ++slice)
      m_File.AddPage(voxels + slice * m_Size[0] * m_Size[1], 0);
  }

  void Finish() override {}

private:
  itk::Size<3> m_Size;
  TiffFile m_File;
};

class TiffFolderSink : public VolumeSink
{
public:
  explicit TiffFolderSink(Target target)
    : m_Target(std::move(target))
  {}

  void WriteSlices(std::size_t first, std::size_t count, const float * voxels) override
  {
    const auto & size = m_Target.grid->GetLargestPossibleRegion().GetSize();
    const auto write = [&](std::size_t slice) {
      TiffFile(m_Target.output.GetPath() / GetSliceName(first + slice, size[2]), m_Target, 1)
        .AddPage(voxels + slice * size[0] * size[1], first + slice);
    };
    itk::MultiThreaderBase::New()->ParallelizeArray(0, count, write, nullptr);
  }

  void Finish() override {}

private:
  Target m_Target;
};

} // namespace

std::unique_ptr<VolumeSink> MakeTiffStackSink(const VolumeSink::Target & target)
{
  return std::make_unique<TiffStackSink>(target);
}

std::unique_ptr<VolumeSink> MakeTiffFolderSink(const VolumeSink::Target & target)
{
  return std::make_unique<TiffFolderSink>(target);
}

} // namespace lamino
