#pragma once

#include "laminoTiffFile.h"

#include <itkImageIOBase.h>

namespace lamino
{

/** Whole TIFF images for ITK. ITK's own class misreads tiles and 32-bit integers, and knows no spacing along z. */
class TiffImageIO : public itk::ImageIOBase
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(TiffImageIO);
  using Self = TiffImageIO;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(TiffImageIO, ImageIOBase);

  bool CanReadFile(const char * fileName) override;
  void ReadImageInformation() override;
  void Read(void * pixels) override;
  bool CanWriteFile(const char * fileName) override { return CanReadFile(fileName); }
  void WriteImageInformation() override {}
  void Write(const void * pixels) override;

  /** The unit of the spacing, as in TiffCalibration. */
  itkSetMacro(Unit, std::string);
  itkGetConstMacro(Unit, std::string);

protected:
  TiffImageIO() = default;
  ~TiffImageIO() override = default;

private:
  std::vector<TiffPage> m_Pages;
  std::string m_Unit = "mm";
};

} // namespace lamino
