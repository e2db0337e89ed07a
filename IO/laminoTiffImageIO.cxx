#include "laminoTiffImageIO.h"

#include "laminoComponentTypes.h"
#include "laminoError.h"
#include "laminoPendingOutput.h"
#include "laminoTiffFile.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

auto Describe(const TiffLayout & layout)
{
  return std::tie(layout.width, layout.height, layout.channels, layout.sampleBytes, layout.isFloat, layout.isSigned);
}

} // namespace

bool TiffImageIO::CanReadFile(const char * fileName)
{
  return GetExtension(fileName) == ".tif" || GetExtension(fileName) == ".tiff";
}

void TiffImageIO::ReadImageInformation()
{
  TiffFile file(GetFileName());
  const TiffLayout layout = file.GetLayout();
  const TiffCalibration calibration = file.GetCalibration();
  const auto count = [&](const char * key) { return std::strtoul(file.GetImageJKey(key).c_str(), nullptr, 10); };
  if (count("channels") > 1 || (count("slices") > 1 && count("frames") > 1))
    Fail("it is an ImageJ hyperstack, whose pages are not just slices. Split its channels and frames.");
  const std::size_t promised = count("images");
  std::size_t pages = 1;
  for (; file.GoToNextPage(); ++pages)
    if (const TiffLayout page = file.GetLayout(); Describe(page) != Describe(layout))
      Fail(fmt::format("its page {} differs from the first in size or type.", pages + 1));
  if (promised > pages)
    Fail(
      fmt::format("ImageJ wrote {} images into it, but only {} as TIFF pages. Save it as a BigTIFF.", promised, pages));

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
  const std::size_t pageBytes = file.GetLayout().GetBytes();
  for (std::size_t offset = 0; offset < static_cast<std::size_t>(GetImageSizeInBytes()); offset += pageBytes)
  {
    if (offset > 0 && !file.GoToNextPage())
      Fail("it changed while it was read.");
    file.ReadPage(static_cast<char *>(pixels) + offset);
  }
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
