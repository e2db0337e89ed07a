#include "laminoTiffImageIO.h"

#include "laminoComponentTypes.h"
#include "laminoError.h"
#include "laminoFileSeries.h"

#include <fmt/core.h>

namespace lamino
{

bool TiffImageIO::CanReadFile(const char * fileName)
{
  return HasTiffName(fileName);
}

void TiffImageIO::ReadImageInformation()
{
  TiffFile file(GetFileName());
  const TiffCalibration calibration = file.GetCalibration();
  m_Pages = file.ListPages();
  const TiffLayout & layout = m_Pages[0].layout;
  const std::size_t pages = m_Pages.size();
  for (std::size_t page = 1; page < pages; ++page)
    if (m_Pages[page].layout.Tie() != layout.Tie())
      Fail(fmt::format("its page {} differs from the first in size or type.", page + 1));

  const std::array size{ layout.width, layout.height, pages };
  SetNumberOfDimensions(pages > 1 ? 3 : 2);
  for (unsigned int axis = 0; axis < GetNumberOfDimensions(); ++axis)
  {
    SetDimensions(axis, size[axis]);
    SetSpacing(axis, calibration.spacing[axis]);
    SetOrigin(axis, calibration.origin[axis]);
  }
  m_Unit = calibration.unit;
  SetNumberOfComponents(layout.channels);
  using Kind = itk::IOPixelEnum;
  const std::array kinds{ Kind::VECTOR, Kind::SCALAR, Kind::VECTOR, Kind::RGB, Kind::RGBA };
  SetPixelType(kinds[layout.channels < kinds.size() ? layout.channels : 0]);
  SetComponentType(FindComponent(layout.sampleBytes, layout.isFloat, layout.isSigned));
}

void TiffImageIO::Read(void * pixels)
{
  TiffFile file(GetFileName());
  const TiffLayout & layout = m_Pages.at(0).layout;
  for (std::size_t page = 0; page < m_Pages.size(); ++page)
    file.ReadRows(m_Pages[page], 0, layout.height, static_cast<char *>(pixels) + page * layout.GetBytes());
}

void TiffImageIO::Write(const void * pixels)
{
  const PixelType type = ToPixelType(GetComponentType());
  const TiffLayout layout{ GetDimensions(0),
                           GetNumberOfDimensions() > 1 ? GetDimensions(1) : 1,
                           GetNumberOfComponents(),
                           type.bytes,
                           type.isFloat,
                           type.isSigned };
  TiffCalibration calibration;
  calibration.unit = m_Unit;
  for (unsigned int axis = 0; axis < std::min(GetNumberOfDimensions(), 3U); ++axis)
  {
    calibration.spacing[axis] = std::abs(GetSpacing(axis));
    calibration.origin[axis] = GetOrigin(axis);
  }
  const std::size_t pages = GetImageSizeInBytes() / layout.GetBytes();
  TiffFile file(GetFileName(), layout, pages);
  for (std::size_t page = 0; page < pages; ++page)
    file.WritePage(layout, calibration, static_cast<const char *>(pixels) + page * layout.GetBytes());
}

} // namespace lamino
