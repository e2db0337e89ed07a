#include "laminoDataExchange.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoFileNames.h"

#include <algorithm>

namespace lamino::exchange
{

void WriteAngles(const HDF5Object & file, const char * name, std::vector<double> angles)
{
  std::transform(angles.begin(), angles.end(), angles.begin(), Degrees);
  const auto dataset = file.CreateDataset(name, typeid(double), { angles.size() });
  dataset.Write(typeid(double), { 0 }, { angles.size() }, angles.data());
  dataset.SetAttribute("units", "degrees");
}

void VerifyName(const std::string & fileName)
{
  if (const std::string extension = GetExtension(fileName); extension != ".h5" && extension != ".hdf5")
    Fail("The scan '" + fileName + "' must end in .h5.");
}

} // namespace lamino::exchange
