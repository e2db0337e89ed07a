#include "laminoItkCalibration.h"

#include "laminoError.h"
#include "laminoFile.h"
#include "laminoFileNames.h"
#include "laminoTextHeader.h"

#include <fmt/format.h>
#include <itkIOCommon.h>
#include <itkMetaDataObject.h>
#include <nifti1_io.h>

#include <iomanip>
#include <sstream>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

/** NIfTI and MetaImage can only leave a unit out, which their readers take for millimetres. */
constexpr const char * NiftiNote = "Lengths are in pixels";
constexpr const char * MetaImageField = "length_units";
constexpr const char * NrrdField = "space units";

void ReadNrrdUnits(const TextHeader & header, Calibration & calibration)
{
  std::vector<std::string> units;
  const auto field = header.fields.find(header.fields.contains(NrrdField) ? NrrdField : "units");
  std::istringstream words(field != header.fields.end() ? field->second : "");
  // An axis of channels has an empty one.
  for (std::string unit; words >> std::quoted(unit);)
    if (!unit.empty())
      units.push_back(unit);
  calibration.unit = units.empty() ? "" : units[0];
  for (std::size_t axis = 1; axis < std::min<std::size_t>(units.size(), 3); ++axis)
    if (const double ratio = FindUnitRatio(units[axis], units[0]).value_or(1); ratio != 1)
    {
      if (std::abs(calibration.direction[4 * axis]) != 1)
        Fail("it is rotated, and its axes have different units.");
      calibration.spacing[axis] *= ratio;
      calibration.origin[axis] *= ratio;
    }
}

void ReadNiftiUnit(const fs::path & path, Calibration & calibration)
{
  const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> header(nifti_image_read(path.c_str(), 0),
                                                                         nifti_image_free);
  if (!header)
    Fail("its header is damaged.");
  if (header->xyz_units == NIFTI_UNITS_UNKNOWN)
  {
    calibration.unit = std::string_view(header->descrip) == NiftiNote ? Calibration::NoUnit : "";
    return;
  }
  calibration.unit = "mm";
  // ITK converts the spacing to millimetres, but version 5.2 not the origin. Its x and y are opposite to NIfTI's.
  const double ratio = FindUnitRatio(nifti_units_string(header->xyz_units), "mm").value_or(1);
  const mat44 & matrix = header->qform_code > 0 ? header->qto_xyz : header->sto_xyz;
  if (ratio != 1)
    calibration.origin = { -matrix.m[0][3] * ratio, -matrix.m[1][3] * ratio, matrix.m[2][3] * ratio };
}

} // namespace

std::string GetFormatName(const itk::ImageIOBase & file)
{
  const std::string name = file.GetNameOfClass();
  return name.substr(0, name.rfind("ImageIO"));
}

Calibration ReadItkCalibration(const itk::ImageIOBase & reader)
{
  const std::string format = GetFormatName(reader);
  Calibration calibration;
  // Their resolution is a printer's. ITK passes over that of a PNG itself.
  if (format == "JPEG" || format == "BMP")
    return calibration;
  const unsigned int dimension = std::min(reader.GetNumberOfDimensions(), 3U);
  for (unsigned int axis = 0; axis < dimension; ++axis)
  {
    calibration.spacing[axis] = reader.GetSpacing(axis);
    calibration.origin[axis] = reader.GetOrigin(axis);
    for (unsigned int row = 0; row < dimension; ++row)
      calibration.direction[3 * row + axis] = reader.GetDirection(axis)[row];
  }
  const TextHeader header(reader.GetFileName());
  if (format == "Nrrd")
    ReadNrrdUnits(header, calibration);
  else if (format == "Nifti")
    ReadNiftiUnit(reader.GetFileName(), calibration);
  else if (format == "Meta")
    calibration.unit = FindUnitRatio(header.Get("DistanceUnits"), "mm") ? header.Get("DistanceUnits") : "";
  else if (calibration.spacing != Calibration().spacing)
    calibration.unit = format == "MRC" ? "angstrom" : "";
  if (format == "Meta" && header.Get(MetaImageField) == Calibration::NoUnit)
    calibration.unit = Calibration::NoUnit;
  return calibration;
}

Calibration AdaptToFormat(const Calibration & calibration, const std::string & format)
{
  if (format == "JPEG" || format == "BMP")
    return {};
  return calibration.ConvertTo(format == "MRC" ? "angstrom" : (calibration.unit.empty() ? "" : "mm"));
}

void AddUnitFields(const fs::path & path,
                   const std::string & unit,
                   unsigned int dimension,
                   itk::MetaDataDictionary & fields)
{
  if (unit.empty())
    return;
  if (GetExtension(path) == ".nrrd")
    itk::EncapsulateMetaData(fields, NrrdField,
                             fmt::format("{}", fmt::join(std::vector(dimension, '"' + unit + '"'), " ")));
  if (GetExtension(path) == ".mha")
    itk::EncapsulateMetaData(fields, unit == Calibration::NoUnit ? MetaImageField : itk::ITK_VoxelUnits, unit);
}

void CompleteUnit(const fs::path & path, const std::string & unit)
{
  if (GetExtension(path) == ".nrrd" && !unit.empty())
  {
    // ITK can write it only as a key of the user's own, with := in place of a colon and a blank.
    const std::string key = fmt::format("\n{}:=", NrrdField);
    std::string text(TextHeader(path).length, ' ');
    const File file(path, O_RDWR);
    if (!file.Read(0, text.data(), text.size()) || !text.contains(key))
      Fail("its header was cut off. Is its disk full?");
    file.Write(text.find(key) + key.size() - 1, " ", 1);
  }
  if (GetExtension(path) == ".nii" && unit == Calibration::NoUnit)
  {
    nifti_1_header header{};
    const File file(path, O_RDWR);
    if (!file.Read(0, &header, sizeof(header)))
      Fail("its header was cut off. Is its disk full?");
    header.xyzt_units = NIFTI_UNITS_UNKNOWN;
    std::snprintf(header.descrip, sizeof(header.descrip), "%s", NiftiNote);
    file.Write(0, &header, sizeof(header));
  }
}

} // namespace lamino
