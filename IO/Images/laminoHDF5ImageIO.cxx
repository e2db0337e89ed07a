#include "laminoCalibratedImageIO.h"
#include "laminoComponentTypes.h"
#include "laminoDataExchange.h"
#include "laminoError.h"
#include "laminoHDF5Frames.h"

namespace lamino
{
namespace
{

class HDF5ImageIO : public CalibratedImageIO
{
public:
  itkSimpleNewMacro(HDF5ImageIO);
  itkTypeMacro(HDF5ImageIO, ImageIOBase);

  void ReadImageInformation() override
  {
    const auto data = HDF5Object::OpenFile(GetFileName()).OpenDataset(exchange::Data);
    m_Slices = Frames::All(OpenHDF5Frames(data));
    m_Slices.reader->VerifyStored(m_Slices.indices);
    const FrameReader::Header & header = m_Slices.reader->GetHeader();
    SetSize({ header.size[0], header.size[1], header.size[2] }, data.GetShape().size() == 2 ? 2 : 3);
    calibration = exchange::ReadCalibration(data);
    otherFiles = header.files;
    SetComponentType(FindComponent(header.type));
  }

  void Read(void * pixels) override
  {
    const itk::Size<2> slice{ { GetSize(0), GetSize(1) } };
    m_Slices.reader->Read({ m_Slices.indices, slice, m_Slices.reader->GetHeader().type, pixels });
  }

  void Write(const void * pixels) override
  {
    if (GetNumberOfComponents() > 1)
      Fail("an HDF5 volume holds one channel. Try .tif, .nrrd or .mha.");
    const std::type_info & type = *ToPixelType(GetComponentType()).id;
    HDF5Object::Index shape{ GetSize(1), GetSize(0) };
    if (GetNumberOfDimensions() > 2)
      shape.insert(shape.begin(), GetSize(2));
    const auto file = HDF5Object::CreateFile(GetFileName(), "the file");
    const auto data = file.CreateDataset(exchange::Data, type, shape);
    exchange::WriteCalibration(data, calibration);
    data.Write(type, HDF5Object::Index(shape.size()), shape, pixels);
    file.Flush();
  }

private:
  Frames m_Slices;
};

} // namespace

itk::ImageIOBase::Pointer MakeHDF5ImageIO()
{
  return HDF5ImageIO::New();
}

} // namespace lamino
