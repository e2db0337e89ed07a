#include "laminoVolumeFile.h"

#include "laminoAttempt.h"
#include "laminoDataExchange.h"
#include "laminoImageFile.h"
#include "laminoLoan.h"
#include "laminoRecord.h"
#include "laminoScanContents.h"
#include "laminoTiffStack.h"

#include <vnl/vnl_det.h>

namespace lamino
{
namespace
{

/** Its origin is then meant, even if that is 0. */
bool IsReconstructed(const std::string & path)
try
{
  return ReadRecord(path).contains("\noffset = ");
}
catch (const itk::ExceptionObject &)
{
  return false;
}

} // namespace

Calibration ReadCalibration(const std::string & path, const ScanContents & contents)
{
  if (const auto loan = Loan::Find(path))
    return loan->calibration;
  if (contents.format == "TIFF")
    return Attempt("read", path, [&] { return TiffStack(contents.views.reader->GetHeader().files[0]).calibration; });
  if (!HDF5Object::IsFile(path))
    return ImageFile(path).GetCalibration();
  const auto dataset = HDF5Object::OpenFile(path).FindDataset(exchange::Data);
  return dataset ? exchange::ReadCalibration(*dataset) : Calibration();
}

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
  const Calibration calibration = ReadCalibration(path, contents);
  const auto & spacing = calibration.spacing;
  const auto & origin = calibration.origin;
  const vnl_matrix_fixed<double, 3, 3> direction(calibration.direction.data());
  if (!std::isnormal(vnl_det(direction)))
    Fail("The volume '" + path + "' has a direction whose axes do not span space.");
  grid->SetDirection(itk::Matrix<double, 3, 3>(direction));
  itk::Vector<double, 3> half;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    if (!(spacing[axis] > 0 && std::isfinite(spacing[axis] + origin[axis])))
      Fail("The volume '" + path + "' has a spacing that is not positive, or an origin that is not finite.");
    half[axis] = -static_cast<double>(header.size[axis] - 1) / 2 * spacing[axis];
  }
  grid->SetSpacing(spacing.data());
  const bool hasOrigin = origin != std::array<double, 3>{} || IsReconstructed(path);
  grid->SetOrigin(hasOrigin ? origin.data() : (grid->GetDirection() * half).GetDataPointer());

  auto source = FrameSource<float>::New({ contents.views }, itk::ImageRegion<3>(header.size).Slice(2), 1);
  source->SetGrid(grid);
  source->UpdateOutputInformation();
  return source;
}

} // namespace lamino
