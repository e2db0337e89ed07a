#pragma once

#include "laminoCalibration.h"

#include <itkImageIOBase.h>

#include <filesystem>

namespace lamino
{

/** The base of this library's own formats, which keep a whole Calibration in place of ITK's fields. */
class CalibratedImageIO : public itk::ImageIOBase
{
public:
  // ITK's factory does not know these formats, so nothing asks.
  bool CanReadFile(const char * /*fileName*/) override { return true; }
  bool CanWriteFile(const char * /*fileName*/) override { return true; }
  void WriteImageInformation() override {}

  /** Writes channels as pages, and slices as times, where `reader` found them so in the same format. */
  virtual void ArrangeLike(const itk::ImageIOBase & /*reader*/) {}

  Calibration calibration;
  /** The files that a read image takes anything from, besides its own. */
  std::vector<std::filesystem::path> otherFiles;

protected:
  void SetSize(const std::array<std::size_t, 3> & size, unsigned int dimension)
  {
    SetNumberOfDimensions(dimension);
    for (unsigned int axis = 0; axis < dimension; ++axis)
      SetDimensions(axis, size[axis]);
  }

  std::size_t GetSize(unsigned int axis) const { return axis < GetNumberOfDimensions() ? GetDimensions(axis) : 1; }
};

/** Whole TIFF images. ITK's own class misreads tiles and 32-bit integers, and knows no spacing along z. */
itk::ImageIOBase::Pointer MakeTiffImageIO();

/** Whole images in the HDF5 layout of a reconstructed volume. */
itk::ImageIOBase::Pointer MakeHDF5ImageIO();

} // namespace lamino
