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
  std::reverse(values.begin(), values.end());
  return values;
}

} // namespace

void WriteAngles(const HDF5Object & file, const char * name, std::vector<double> angles)
{
  std::transform(angles.begin(), angles.end(), angles.begin(), Degrees);
  const auto dataset = file.CreateDataset(name, typeid(double), { angles.size() });
  dataset.Write(typeid(double), { 0 }, { angles.size() }, angles.data());
  dataset.SetAttribute("units", "degrees");
}

void WriteCalibration(const HDF5Object & dataset, const Calibration & calibration)
{
  dataset.SetAttribute("axes", dataset.GetShape().size() == 2 ? "y:x" : "z:y:x");
  dataset.SetAttribute("length_units", calibration.unit.empty() ? "mm" : calibration.unit);
  dataset.SetAttribute("spacing", Reverse(calibration.spacing));
  dataset.SetAttribute("origin", Reverse(calibration.origin));
  dataset.SetMatrixAttribute("direction", Reverse(calibration.direction));
}

Calibration ReadCalibration(const HDF5Object & dataset)
{
  const Calibration usual;
  const std::string unit = dataset.GetTextAttribute("length_units");
  return { Reverse(dataset.GetNumbersAttribute("spacing").value_or(usual.spacing)),
           Reverse(dataset.GetNumbersAttribute("origin").value_or(usual.origin)),
           Reverse(dataset.GetMatrixAttribute("direction").value_or(usual.direction)),
           unit.empty() ? usual.unit : unit };
}

void VerifyName(const std::string & fileName)
{
  if (!HasHDF5Name(fileName))
    Fail("The scan '" + fileName + "' must end in .h5.");
}

} // namespace lamino::exchange
