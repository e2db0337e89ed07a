#pragma once

#include "laminoCalibratedImageIO.h"
#include "laminoTiffStack.h"

namespace lamino
{

/** Whole TIFF images for ITK. ITK's own class misreads tiles and 32-bit integers, and knows no spacing along z. */
class TiffImageIO : public CalibratedImageIO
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
  void Write(const void * pixels) override;
  std::vector<std::filesystem::path> ListOtherFiles() const override { return m_Stack.value().ListOtherFiles(); }

  /** Writes channels as pages, and slices as times, where `reader` found them so. */
  void ArrangeLike(const TiffImageIO & reader) { m_Stack = reader.m_Stack; }

protected:
  TiffImageIO() = default;
  ~TiffImageIO() override = default;

private:
  std::optional<TiffStack> m_Stack;
};

} // namespace lamino
