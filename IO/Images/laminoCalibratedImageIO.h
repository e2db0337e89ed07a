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
  ITK_DISALLOW_COPY_AND_MOVE(CalibratedImageIO);

  bool CanWriteFile(const char * fileName) override { return CanReadFile(fileName); }
  void WriteImageInformation() override {}

  const Calibration & GetCalibration() const { return m_Calibration; }
  void SetCalibration(const Calibration & calibration) { m_Calibration = calibration; }

  /** The files that a read image takes anything from, besides its own. */
  virtual std::vector<std::filesystem::path> ListOtherFiles() const = 0;

protected:
  CalibratedImageIO() = default;
  ~CalibratedImageIO() override = default;

  void SetSize(const std::array<std::size_t, 3> & size, unsigned int dimension)
  {
    SetNumberOfDimensions(dimension);
    for (unsigned int axis = 0; axis < dimension; ++axis)
      SetDimensions(axis, size[axis]);
  }

  std::size_t GetSize(unsigned int axis) const { return axis < GetNumberOfDimensions() ? GetDimensions(axis) : 1; }

private:
  Calibration m_Calibration;
};

} // namespace lamino
