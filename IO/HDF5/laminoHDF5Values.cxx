#include "laminoHDF5Values.h"

#include "laminoError.h"
#include "laminoHDF5Storage.h"
#include "laminoText.h"

#include <fmt/core.h>
#include <hdf5.h>
#include <itksys/SystemTools.hxx>

#include <cmath>

namespace lamino
{

std::string GetUnit(const HDF5Object & dataset)
{
  const std::string unit = dataset.GetTextAttribute("units");
  return Trim(unit.empty() ? dataset.GetTextAttribute("unit") : unit);
}

std::optional<double> FindLengthScale(const HDF5Object & dataset, const char * usualUnit)
{
  const std::string unit = GetUnit(dataset);
  return ParseLengthUnit(unit.empty() ? usualUnit : unit);
}

double ReadLength(const HDF5Object & dataset, const char * usualUnit)
{
  const auto scale = FindLengthScale(dataset, usualUnit);
  const std::vector<double> values = ReadNumbers(dataset);
  if (!scale || values.empty() || !(values[0] > 0 && std::isfinite(values[0])))
    Fail(
      fmt::format("{} {}.", dataset.GetDescription(), scale ? "is no positive number" : "has no known unit of length"));
  return values[0] * *scale;
}

std::vector<std::string> ReadTexts(const HDF5Object & dataset)
{
  const HDF5Silence silence;
  const auto type = dataset.Own(H5Dget_type(dataset.GetId()), "read");
  std::vector<std::string> words;
  if (H5Tget_class(type.GetId()) != H5T_STRING)
  {
    for (const double number : ReadNumbers(dataset))
      words.push_back(fmt::format("{}", number));
    return words;
  }
  constexpr std::size_t maxBytes = 1U << 29U;
  const std::size_t count = CountValues(dataset.GetShape());
  if (count > maxBytes / H5Tget_size(type.GetId()))
    Fail(fmt::format("{} is past the limit of {}.", dataset.GetDescription(), FormatBytes(maxBytes)));
  const auto read = [&](void * texts) {
    if (count > 0)
      dataset.Check(H5Dread(dataset.GetId(), type.GetId(), H5S_ALL, H5S_ALL, H5P_DEFAULT, texts), "read");
  };
  return type.ReadTexts(count, read);
}

std::vector<std::string> ReadWords(const HDF5Object & dataset)
{
  std::vector<std::string> words = ReadTexts(dataset);
  for (std::string & word : words)
    word = itksys::SystemTools::LowerCase(Trim(word));
  return words;
}

std::string ReadWord(const HDF5Object & file, const std::string & name)
{
  const auto words = file.Has(name) ? ReadWords(file.OpenDataset(name)) : std::vector<std::string>();
  return words.empty() ? "" : words[0];
}

std::optional<double> FindNumberAttribute(const HDF5Object & object, const std::string & name)
{
  const HDF5Silence silence;
  if (H5Aexists(object.GetId(), name.c_str()) <= 0)
    return std::nullopt;
  const auto attribute = object.Own(H5Aopen(object.GetId(), name.c_str(), H5P_DEFAULT), "read");
  double number = 0;
  const bool isOne = H5Sget_simple_extent_npoints(object.Own(H5Aget_space(attribute.GetId()), "read").GetId()) == 1;
  return isOne && H5Aread(attribute.GetId(), H5T_NATIVE_DOUBLE, &number) >= 0 ? std::optional(number) : std::nullopt;
}

} // namespace lamino
