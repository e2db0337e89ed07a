#include "laminoDataExchange.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoFileNames.h"

#include <algorithm>

namespace lamino::exchange
{
namespace
{

/** Between (x, y, z) and the file's (z, y, x). A matrix changes along both of its axes. */
template <typename TArray>
TArray Reverse(TArray values)
{
  std::ranges::reverse(values);
  return values;
}

} // namespace

void WriteAngles(const HDF5Object & file, const char * name, std::vector<double> angles)
{
  std::ranges::transform(angles, angles.begin(), Degrees);
  const auto dataset = file.CreateDataset(name, typeid(double), { angles.size() });
  dataset.Write(typeid(double), { 0 }, { angles.size() }, angles.data());
  dataset.SetAttribute("units", "degrees");
}

void WriteCalibration(const HDF5Object & dataset, const Calibration & calibration)
{
  dataset.SetAttribute("axes", dataset.GetShape().size() == 2 ? "y:x" : "z:y:x");
  dataset.SetAttribute("length_units", calibration.unit.empty() ? "mm" : calibration.unit);
  dataset.SetNumbersAttribute("spacing", { 3 }, Reverse(calibration.spacing).data());
  dataset.SetNumbersAttribute("origin", { 3 }, Reverse(calibration.origin).data());
  dataset.SetNumbersAttribute("direction", { 3, 3 }, Reverse(calibration.direction).data());
}

Calibration ReadCalibration(const HDF5Object & dataset)
{
  const Calibration usual;
  const std::string unit = dataset.GetTextAttribute("length_units");
  return { Reverse(dataset.GetNumbersAttribute("spacing", usual.spacing)),
           Reverse(dataset.GetNumbersAttribute("origin", usual.origin)),
           Reverse(dataset.GetNumbersAttribute("direction", usual.direction)), unit.empty() ? usual.unit : unit };
}

void VerifyName(const std::string & fileName)
{
  if (!HasHDF5Name(fileName))
    Fail("The scan '" + fileName + "' must end in .h5.");
}

} // namespace lamino::exchange
