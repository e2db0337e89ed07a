#include "laminoDataExchangeScan.h"

#include "laminoArithmetic.h"
#include "laminoError.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <regex>

namespace lamino
{
namespace
{

HDF5Object Require(const HDF5Object & file, const char * name, const char * content)
{
  const auto dataset = file.FindDataset(name);
  if (!dataset)
    Fail(fmt::format("{} has no {}: the dataset {} is missing.", file.GetDescription(), content, name));
  return *dataset;
}

bool AreInRadians(const HDF5Object & dataset, const std::vector<double> & angles)
{
  const std::string unit = dataset.GetTextAttribute("units");
  const auto is = [&](const char * pattern) {
    return std::regex_match(unit, std::regex(fmt::format(R"(\s*({})\s*)", pattern), std::regex::icase));
  };
  if (is("rad|rads|radian|radians"))
    return true;
  if (is("deg|degs|degree|degrees|\u00b0"))
    return false;
  if (!is(""))
    Fail(fmt::format("{} has the unit '{}', but must be in degrees or radians.", dataset.GetDescription(), unit));

  // The format's default is degrees, but nobody scans just a few of them.
  const auto [lowest, highest] = std::minmax_element(angles.begin(), angles.end());
  if (const double span = *highest - *lowest; span > 0 && span < 2.1 * Pi)
    Fail(fmt::format(
      "{} spans only {:.4g} and states no unit, so it may be in radians. Set its attribute 'units' to 'rad' or 'deg'.",
      dataset.GetDescription(), span));
  return false;
}

std::vector<double> ReadAngles(const HDF5Object & dataset, std::size_t views)
{
  const auto shape = dataset.GetShape();
  const auto count = std::accumulate(shape.begin(), shape.end(), std::uint64_t{ 1 }, std::multiplies<>());
  if (count != views)
    Fail(fmt::format("{} has {} angles for {} views.", dataset.GetDescription(), count, views));
  std::vector<double> angles(views);
  dataset.Read(typeid(double), HDF5Object::Index(shape.size()), shape, angles.data());
  if (views > 1 && std::all_of(angles.begin(), angles.end(), [&](double angle) { return angle == angles[0]; }))
    Fail(fmt::format("All angles of {} are {}, so they were not recorded.", dataset.GetDescription(), angles[0]));
  // A few repeats of 0 at the end are return images.
  const auto zeros = static_cast<std::size_t>(
    std::find_if(angles.rbegin(), angles.rend(), [](double angle) { return angle != 0; }) - angles.rbegin());
  if (zeros > std::max<std::size_t>(4, views / 50))
    Fail(fmt::format("The last {} angles of {} are 0, so they were not recorded.", zeros, dataset.GetDescription()));
  if (!AreInRadians(dataset, angles))
    std::transform(angles.begin(), angles.end(), angles.begin(), Radians);
  return angles;
}

} // namespace

DataExchangeScan::DataExchangeScan(const std::filesystem::path & path)
  : m_File(HDF5Object::OpenFile(path))
  , m_Views(Require(m_File, exchange::Data, "projections"))
{
  if (m_Views.GetShape().size() != 3 || itk::ImageRegion<3>(GetSize()).GetNumberOfPixels() == 0)
    Fail(fmt::format("{} has the shape ({}), but needs at least one view, row and column.", m_Views.GetDescription(),
                     fmt::join(m_Views.GetShape(), ", ")));
  if (m_Views.HasUnwrittenParts())
    Fail(fmt::format("Parts of {} were never written. Was the scan aborted?", m_Views.GetDescription()));
  m_Angles = ReadAngles(Require(m_File, exchange::Angles, "angles"), GetSize()[2]);
}

HDF5StackSource<float>::Pointer DataExchangeScan::ReadFrames(const char * name) const
{
  const auto dataset = m_File.FindDataset(name);
  if (!dataset || GetStackSize(*dataset)[2] == 0)
    return nullptr;
  return HDF5StackSource<float>::New(*dataset, 1);
}

} // namespace lamino
