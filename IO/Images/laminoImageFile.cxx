#include "laminoImageFile.h"

#include "laminoAttempt.h"
#include "laminoCalibratedImageIO.h"
#include "laminoClassicLocale.h"
#include "laminoComponentTypes.h"
#include "laminoCutOffFiles.h"
#include "laminoDetachedFiles.h"
#include "laminoFileNames.h"
#include "laminoHDF5.h"
#include "laminoItkCalibration.h"

#include <fmt/core.h>
// Including the reader registers the formats.
#include <itkImageFileReader.h>
#include <zlib.h>

#include <fstream>
#include <set>

namespace lamino
{
namespace
{

itk::ImageIOBase::Pointer CreateImageIO(const std::string & fileName, itk::IOFileModeEnum mode)
{
  if (HasTiffName(fileName))
    return MakeTiffImageIO();
  if (HasHDF5Name(fileName) || HDF5Object::IsFile(fileName))
    return MakeHDF5ImageIO();
  auto io = itk::ImageIOFactory::CreateImageIO(fileName.c_str(), mode);
  // ITK recognises a TIFF under any name.
  return io && std::string_view(io->GetNameOfClass()) == "TIFFImageIO" ? MakeTiffImageIO() : io;
}

itk::ImageIOBase::Pointer ReadHeader(const std::string & fileName, bool expandsPalette)
{
  if (!std::filesystem::is_regular_file(fileName))
    Fail(std::filesystem::is_directory(fileName) ? "it is a folder, and not an image file." : "there is no such file.");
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
  Attempt("read", file.GetFileName(), [&] { file.Read(pixels); });
}

void SelectAll(itk::ImageIOBase & file)
{
  itk::ImageIORegion region(file.GetNumberOfDimensions());
  for (unsigned int axis = 0; axis < file.GetNumberOfDimensions(); ++axis)
    region.SetSize(axis, file.GetDimensions(axis));
  file.SetIORegion(region);
}

void SetGeometry(itk::ImageIOBase & writer, const Calibration & calibration)
{
  const unsigned int dimension = writer.GetNumberOfDimensions();
  // In two dimensions, ITK cannot say that a slice is tilted out of the plane.
  const bool isTilted = dimension == 2 && (calibration.direction[6] != 0 || calibration.direction[7] != 0);
  const unsigned int known = isTilted ? 0 : 3;
  for (unsigned int axis = 0; axis < dimension; ++axis)
  {
    std::vector<double> direction(dimension);
    for (unsigned int row = 0; row < dimension; ++row)
      direction[row] =
        axis < known && row < known ? calibration.direction[3 * row + axis] : static_cast<double>(row == axis);
    writer.SetDirection(axis, direction);
    writer.SetSpacing(axis, axis < 3 ? calibration.spacing[axis] : 1);
    writer.SetOrigin(axis, axis < 3 ? calibration.origin[axis] : 0);
  }
  AddUnitFields(writer.GetFileName(), calibration.unit, dimension, writer.GetMetaDataDictionary());
}

/** ITK compresses NIfTI as it writes, which leaves no way to complete the header. */
void Compress(const std::filesystem::path & source, const std::filesystem::path & target)
{
  std::ifstream plain(source, std::ios::binary);
  std::unique_ptr<gzFile_s, decltype(&gzclose)> packed(gzopen(target.c_str(), "wb"), gzclose);
  std::vector<char> block(1U << 20U);
  bool isSound = packed != nullptr;
  while (isSound && plain.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0)
    isSound = gzwrite(packed.get(), block.data(), plain.gcount()) > 0;
  if (!isSound || gzclose(packed.release()) != Z_OK)
    throw std::system_error(errno, std::generic_category());
}

} // namespace

ImageFile::ImageFile(const std::string & fileName)
{
  Attempt("read", fileName, [&] {
    m_Reader = ReadHeader(fileName, true);
    const auto * own = dynamic_cast<const CalibratedImageIO *>(m_Reader.GetPointer());
    m_Calibration = own != nullptr ? own->calibration : ReadItkCalibration(*m_Reader);
  });
  for (unsigned int axis = 3; axis < GetDimension(); ++axis)
    if (m_Reader->GetDimensions(axis) > 1)
      Fail(fmt::format("'{}' has {} dimensions, but the limit is 3.", fileName, GetDimension()));
}

std::string ImageFile::GetFormatName() const
{
  return lamino::GetFormatName(*m_Reader);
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

std::vector<std::filesystem::path> ImageFile::ListFiles() const
{
  const auto * own = dynamic_cast<const CalibratedImageIO *>(m_Reader.GetPointer());
  auto files = own != nullptr ? own->otherFiles : ListDetachedFiles(GetFileName());
  files.insert(files.begin(), GetFileName());
  return files;
}

void ImageFile::Read(void * pixels) const
{
  SelectAll(*m_Reader);
  ReadPixels(*m_Reader, pixels);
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
  ReadPixels(*m_Reader, pixels);
}

void ImageFile::VerifyOutputName(const std::string & fileName)
{
  static const std::set<std::string> extensions{ ".nrrd",    ".mha",      ".nii", ".nii.gz", ".tif", ".tiff",
                                                 ".ome.tif", ".ome.tiff", ".h5",  ".hdf5",   ".png", ".bmp",
                                                 ".jpg",     ".jpeg",     ".vtk", ".mrc" };
  if (!extensions.contains(GetExtension(fileName)))
    Fail(fmt::format("The output '{}' names no format. End it in .nrrd, .mha, .nii, .nii.gz, .tif, .h5, .png, .bmp, "
                     ".jpg, .vtk or .mrc.",
                     fileName));
}

void ImageFile::WriteLikeThis(const PendingOutput & output, const void * pixels) const
{
  Attempt("write", output.GetName(), [&] {
    const bool isCompressedLater =
      GetExtension(output.GetPath()) == ".nii.gz" && !FindUnitRatio(m_Calibration.unit, "mm");
    const auto path =
      isCompressedLater ? std::filesystem::path(output.GetPath()).replace_filename("plain.nii") : output.GetPath();
    auto writer = CreateImageIO(path, itk::IOFileModeEnum::WriteMode);
    if (!writer)
      Fail("ITK has no writer for it.");
    const std::string format = lamino::GetFormatName(*writer);
    writer->SetFileName(path);
    writer->SetNumberOfDimensions(GetDimension());
    for (unsigned int axis = 0; axis < GetDimension(); ++axis)
      writer->SetDimensions(axis, m_Reader->GetDimensions(axis));
    const bool keepsUnit = format == "Nrrd" && GetFormatName() == format;
    const Calibration calibration = keepsUnit ? m_Calibration : AdaptToFormat(m_Calibration, format);
    if (auto * own = dynamic_cast<CalibratedImageIO *>(writer.GetPointer()))
    {
      own->calibration = m_Calibration;
      own->ArrangeLike(*m_Reader);
    }
    else
      SetGeometry(*writer, calibration);
    writer->SetPixelType(m_Reader->GetPixelType());
    writer->SetComponentType(m_Reader->GetComponentType());
    writer->SetNumberOfComponents(m_Reader->GetNumberOfComponents());
    SelectAll(*writer);
    if (format == "JPEG" && GetChannels() != 1 && GetChannels() != 3)
      Fail("JPEG holds one channel or three.");
    const ClassicLocale locale;
    writer->Write(pixels);
    // Some writers flush only now.
    writer = nullptr;
    CompleteUnit(path, calibration.unit);
    if (isCompressedLater)
      Compress(path, output.GetPath());

    // Some writers quietly drop slices or channels, or change the type. A grey BMP has a palette.
    const auto written = ReadHeader(output.GetPath(), false);
    if (written->GetImageSizeInBytes() != m_Reader->GetImageSizeInBytes() ||
        *ToPixelType(written->GetComponentType()).id != *GetComponentType().id)
      Fail("the format cannot hold this image's pixel type or dimensions. Try .nrrd or .mha.");
  });
}

} // namespace lamino
