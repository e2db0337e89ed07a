#include "laminoVolumeFile.h"

#include "laminoAttempt.h"
#include "laminoDataExchange.h"
#include "laminoHDF5.h"
#include "laminoImageFile.h"
#include "laminoScanContents.h"
#include "laminoTiffFile.h"

namespace lamino
{

FrameSource<float>::Pointer OpenVolume(const std::string & path)
{
  ScanOptions options;
  options.path = path;
  const ScanContents contents = OpenScanContents(options);
  const auto & header = contents.views.reader->GetHeader();
  if (!contents.gap.empty())
    Fail(contents.gap);
  if (itk::ImageRegion<3>(header.size).GetNumberOfPixels() == 0)
    Fail("The volume '" + path + "' is empty.");
  contents.views.reader->VerifyStored(contents.views.indices);

  auto grid = itk::Image<float, 3>::New();
  std::array<double, 3> spacing{ 1, 1, 1 };
  std::array<double, 3> origin{};
  if (contents.format == "TIFF")
  {
    const TiffCalibration calibration =
      Attempt("read", path, [&] { return TiffFile(header.files[0]).GetCalibration(); });
    spacing = calibration.spacing;
    origin = calibration.origin;
  }
  else if (!HDF5Object::IsFile(path))
  {
    const ImageFile image(path);
    spacing = image.GetSpacing();
    origin = image.GetOrigin();
    grid->SetDirection(image.GetDirection());
  }
  else if (const auto dataset = HDF5Object::OpenFile(path).FindDataset(exchange::Data))
    for (auto [name, values] : { std::pair("spacing", &spacing), std::pair("origin", &origin) })
      if (const auto stored = dataset->GetNumbersAttribute(name))
        std::reverse_copy(stored->begin(), stored->end(), values->begin());
  itk::Vector<double, 3> half;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    if (!(spacing[axis] > 0 && std::isfinite(spacing[axis] + origin[axis])))
      Fail("The volume '" + path + "' has a spacing that is not positive, or an origin that is not finite.");
    half[axis] = -static_cast<double>(header.size[axis] - 1) / 2 * spacing[axis];
  }
  grid->SetSpacing(spacing.data());
  grid->SetOrigin(origin == std::array<double, 3>{} ? (grid->GetDirection() * half).GetDataPointer() : origin.data());

  auto source = FrameSource<float>::New({ contents.views }, itk::ImageRegion<3>(header.size).Slice(2), 1);
  source->SetGrid(grid);
  source->UpdateOutputInformation();
  return source;
}

} // namespace lamino
