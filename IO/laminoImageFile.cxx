#include "laminoImageFile.h"

#include "laminoAttempt.h"
#include "laminoClassicLocale.h"
#include "laminoComponentTypes.h"
#include "laminoCutOffFiles.h"

#include "laminoFileNames.h"
#include "laminoTiffImageIO.h"

#include <fmt/core.h>
// Including the reader registers the formats.
#include <itkImageFileReader.h>

#include <set>

namespace lamino
{
namespace
{

itk::ImageIOBase::Pointer CreateImageIO(const std::string & fileName, itk::IOFileModeEnum mode)
{
  if (auto tiff = TiffImageIO::New(); tiff->CanReadFile(fileName.c_str()))
    return tiff.GetPointer();
  auto io = itk::ImageIOFactory::CreateImageIO(fileName.c_str(), mode);
  // ITK recognises a TIFF under any name.
  return io && std::string_view(io->GetNameOfClass()) == "TIFFImageIO" ? TiffImageIO::New().GetPointer() : io;
}

itk::ImageIOBase::Pointer ReadHeader(const std::string & fileName, bool expandsPalette)
{
  if (!std::filesystem::is_regular_file(fileName))
    Fail("there is no such file.");
  if (const auto twin = std::filesystem::path(fileName).replace_extension();
      GetExtension(fileName) == ".nii.gz" && std::filesystem::exists(twin))
    Fail(fmt::format("NIfTI's library would take the pixels from '{}' beside it. Rename one of them.", twin.string()));
  auto reader = CreateImageIO(fileName, itk::IOFileModeEnum::ReadMode);
  if (!reader)
    Fail("it is damaged, or in no format that ITK reads.");
  reader->SetFileName(fileName);
  reader->SetExpandRGBPalette(expandsPalette);
  const ClassicLocale locale;
  reader->ReadImageInformation();
  double bytes = reader->GetComponentSize() * reader->GetNumberOfComponents();
  for (unsigned int axis = 0; axis < reader->GetNumberOfDimensions(); ++axis)
    bytes *= static_cast<double>(reader->GetDimensions(axis));
  if (constexpr double limit = 0x1p50; bytes == 0 || bytes > limit)
    Fail(fmt::format("its pixels take {}, and the limit is 1 byte to {}.", FormatBytes(bytes), FormatBytes(limit)));
  if (IsCutOff(fileName, reader->GetImageSizeInBytes()))
    Fail("it is cut off.");
  return reader;
}

void ReadPixels(itk::ImageIOBase & file, void * pixels)
{
  // Some formats parse their header again.
  const ClassicLocale locale;
  file.Read(pixels);
}

void SelectAll(itk::ImageIOBase & file)
{
  itk::ImageIORegion region(file.GetNumberOfDimensions());
  for (unsigned int axis = 0; axis < file.GetNumberOfDimensions(); ++axis)
    region.SetSize(axis, file.GetDimensions(axis));
  file.SetIORegion(region);
}

} // namespace

ImageFile::ImageFile(const std::string & fileName)
{
  Attempt("read", fileName, [&] { m_Reader = ReadHeader(fileName, true); });
  for (unsigned int axis = 3; axis < GetDimension(); ++axis)
    if (m_Reader->GetDimensions(axis) > 1)
      Fail(fmt::format("'{}' has {} dimensions, but the limit is 3.", fileName, GetDimension()));
}

std::string ImageFile::GetFormatName() const
{
  const std::string name = m_Reader->GetNameOfClass();
  return name.substr(0, name.rfind("ImageIO"));
}

PixelType ImageFile::GetComponentType() const
{
  return ToPixelType(m_Reader->GetComponentType());
}

std::array<std::size_t, 3> ImageFile::GetSize() const
{
  std::array<std::size_t, 3> size{ 1, 1, 1 };
  for (unsigned int axis = 0; axis < std::min(GetDimension(), 3U); ++axis)
    size[axis] = m_Reader->GetDimensions(axis);
  return size;
}

std::array<double, 3> ImageFile::GetSpacing() const
{
  std::array<double, 3> spacing{ 1, 1, 1 };
  for (unsigned int axis = 0; axis < std::min(GetDimension(), 3U); ++axis)
    spacing[axis] = m_Reader->GetSpacing(axis);
  return spacing;
}

std::array<double, 3> ImageFile::GetOrigin() const
{
  std::array<double, 3> origin{};
  for (unsigned int axis = 0; axis < std::min(GetDimension(), 3U); ++axis)
    origin[axis] = m_Reader->GetOrigin(axis);
  return origin;
}

itk::Matrix<double, 3, 3> ImageFile::GetDirection() const
{
  auto direction = itk::Matrix<double, 3, 3>::GetIdentity();
  for (unsigned int axis = 0; axis < std::min(GetDimension(), 3U); ++axis)
    for (unsigned int component = 0; component < std::min(GetDimension(), 3U); ++component)
      direction(component, axis) = m_Reader->GetDirection(axis)[component];
  return direction;
}

void ImageFile::Read(void * pixels) const
{
  SelectAll(*m_Reader);
  Attempt("read", m_Reader->GetFileName(), [&] { ReadPixels(*m_Reader, pixels); });
}

bool ImageFile::CanReadRows() const
{
  // Each part of a compressed file would be decoded from the file's start.
  return GetDimension() == 3 && m_Reader->CanStreamRead() && GetExtension(GetFileName()) != ".nii.gz";
}

void ImageFile::ReadRows(std::size_t slice, std::size_t firstRow, std::size_t rows, void * pixels) const
{
  itk::ImageIORegion region(3);
  region.SetIndex({ 0, static_cast<long>(firstRow), static_cast<long>(slice) });
  region.SetSize({ GetSize()[0], rows, 1 });
  m_Reader->SetUseStreamedReading(true);
  m_Reader->SetIORegion(region);
  Attempt("read", GetFileName(), [&] { ReadPixels(*m_Reader, pixels); });
}

void ImageFile::VerifyOutputName(const std::string & fileName)
{
  static const std::set<std::string> extensions{ ".nrrd", ".mha", ".nii", ".nii.gz", ".tif", ".tiff",
                                                 ".png",  ".bmp", ".jpg", ".jpeg",   ".vtk", ".mrc" };
  if (extensions.count(GetExtension(fileName)) == 0)
    Fail(fmt::format(
      "The output '{}' names no format. End it in .nrrd, .mha, .nii, .nii.gz, .tif, .png, .bmp, .jpg, .vtk or .mrc.",
      fileName));
}

void ImageFile::WriteLikeThis(const PendingOutput & output, const void * pixels) const
{
  Attempt("write", output.GetName(), [&] {
    auto writer = CreateImageIO(output.GetPath(), itk::IOFileModeEnum::WriteMode);
    if (!writer)
      Fail("ITK has no writer for it.");
    writer->SetFileName(output.GetPath());
    writer->SetNumberOfDimensions(GetDimension());
    for (unsigned int axis = 0; axis < GetDimension(); ++axis)
    {
      writer->SetDimensions(axis, m_Reader->GetDimensions(axis));
      writer->SetSpacing(axis, m_Reader->GetSpacing(axis));
      writer->SetOrigin(axis, m_Reader->GetOrigin(axis));
      writer->SetDirection(axis, m_Reader->GetDirection(axis));
    }
    writer->SetPixelType(m_Reader->GetPixelType());
    writer->SetComponentType(m_Reader->GetComponentType());
    writer->SetNumberOfComponents(m_Reader->GetNumberOfComponents());
    SelectAll(*writer);
    auto * tiffWriter = dynamic_cast<TiffImageIO *>(writer.GetPointer());
    if (const auto * tiffReader = dynamic_cast<const TiffImageIO *>(m_Reader.GetPointer());
        tiffReader != nullptr && tiffWriter != nullptr)
      tiffWriter->SetUnit(tiffReader->GetUnit());
    if (std::string_view(writer->GetNameOfClass()) == "JPEGImageIO" && GetChannels() != 1 && GetChannels() != 3)
      Fail("JPEG holds one channel or three.");
    const ClassicLocale locale;
    writer->Write(pixels);
    // Some writers flush only now.
    writer = nullptr;

    // Some writers quietly drop slices or channels, or change the type. A grey BMP has a palette.
    const auto written = ReadHeader(output.GetPath(), false);
    if (written->GetImageSizeInBytes() != m_Reader->GetImageSizeInBytes() ||
        *ToPixelType(written->GetComponentType()).id != *GetComponentType().id)
      Fail("the format cannot hold this image's pixel type or dimensions. Try .nrrd or .mha.");
  });
}

} // namespace lamino
