#pragma once

#include "laminoCalibratedImageIO.h"
#include "laminoHDF5Frames.h"

namespace lamino
{

/** Whole images for ITK, in the HDF5 layout of a reconstructed volume. */
class HDF5ImageIO : public CalibratedImageIO
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(HDF5ImageIO);
  using Self = HDF5ImageIO;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(HDF5ImageIO, ImageIOBase);

  bool CanReadFile(const char * fileName) override;
  void ReadImageInformation() override;
  void Read(void * pixels) override;
  void Write(const void * pixels) override;
  std::vector<std::filesystem::path> ListOtherFiles() const override { return m_Slices.reader->GetHeader().files; }

protected:
  HDF5ImageIO() = default;
  ~HDF5ImageIO() override = default;

private:
  Frames m_Slices;
};

} // namespace lamino
