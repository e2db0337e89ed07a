#pragma once

#include "laminoCalibration.h"
#include "laminoPendingOutput.h"
#include "laminoPixelType.h"

#include <itkImageIOBase.h>

#include <array>

#pragma GCC visibility push(default)
namespace lamino
{

/** An image in one of ITK's formats or an HDF5 volume, of any pixel type and up to three dimensions. Channels are
 * interleaved. */
class ImageFile
{
public:
  /** Reads the header. */
  explicit ImageFile(const std::string & fileName);

  std::string GetFileName() const { return m_Reader->GetFileName(); }
  /** Such as "Nrrd". */
  std::string GetFormatName() const;
  const itk::MetaDataDictionary & GetFields() const { return m_Reader->GetMetaDataDictionary(); }

  PixelType GetComponentType() const;
  std::size_t GetChannels() const { return m_Reader->GetNumberOfComponents(); }
  unsigned int GetDimension() const { return m_Reader->GetNumberOfDimensions(); }
  std::size_t GetBytes() const { return m_Reader->GetImageSizeInBytes(); }

  /** Axes that the image lacks have a size and a spacing of 1. */
  std::array<std::size_t, 3> GetSize() const;
  std::array<double, 3> GetSpacing() const { return m_Calibration.spacing; }
  const Calibration & GetCalibration() const { return m_Calibration; }

  /** Its own file, and then all that it takes pixels from. */
  std::vector<std::filesystem::path> ListFiles() const;

  /** `pixels` has room for GetBytes(). */
  void Read(void * pixels) const;

  /** Whether ReadRows() is allowed, which then reads no more than it is asked for. */
  bool CanReadRows() const;
  void ReadRows(std::size_t slice, std::size_t firstRow, std::size_t rows, void * pixels) const;

  /** Throws unless `fileName` names a format of one file that ITK writes. */
  static void VerifyOutputName(const std::string & fileName);

  /** Writes other pixels with this image's type and geometry, in a unit that the format knows. Throws if the format
   * changes the type or the size. */
  void WriteLikeThis(const PendingOutput & output, const void * pixels) const;

private:
  itk::ImageIOBase::Pointer m_Reader;
  Calibration m_Calibration;
};

} // namespace lamino
#pragma GCC visibility pop
