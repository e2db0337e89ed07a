#include "laminoGeometry.h"

#include "laminoArithmetic.h"
#include "laminoError.h"

#include <fmt/core.h>

#include <cmath>

namespace lamino
{
namespace
{

using Vector = itk::Vector<double, 3>;

double GetMiddle(const itk::ImageRegion<3> & region, unsigned int axis)
{
  return static_cast<double>(region.GetIndex(axis)) + (static_cast<double>(region.GetSize(axis)) - 1) / 2;
}

/** Restates the function `gradient . point + offset` of a physical point as one of a voxel's index. */
std::array<double, 4> InVoxelIndices(const Vector & gradient, double offset, const itk::ImageBase<3> & volume)
{
  std::array<double, 4> row{ 0, 0, 0, offset + gradient * volume.GetOrigin().GetVectorFromOrigin() };
  for (unsigned int axis = 0; axis < 3; ++axis)
    for (unsigned int component = 0; component < 3; ++component)
      row[axis] += gradient[component] * volume.GetDirection()(component, axis) * volume.GetSpacing()[axis];
  return row;
}

} // namespace

void Geometry::SetCenter(std::optional<double> column)
{
  m_Center = column;
  Modified();
}

void Geometry::SetCenterRow(std::optional<double> row)
{
  m_CenterRow = row;
  Modified();
}

void Geometry::SetAngles(std::vector<double> angles)
{
  m_Angles = std::move(angles);
  Modified();
}

void Geometry::SetFullTurn(std::size_t views)
{
  std::vector<double> angles(views);
  for (std::size_t view = 0; view < views; ++view)
    angles[view] = 2 * Pi * static_cast<double>(view) / static_cast<double>(views);
  SetAngles(std::move(angles));
}

void Geometry::Verify(std::size_t views) const
{
  // The margin catches a right angle that was rounded to float.
  if (!(std::abs(m_Tilt) < Pi / 2 - 1e-6))
    Fail(fmt::format("The tilt is {:g} degrees, but must lie strictly between -90 and 90. Tomography has a tilt of 0.",
                     Degrees(m_Tilt)));
  for (const auto & [name, value] :
       { std::pair("roll", m_Roll), std::pair("centre", m_Center.value_or(0)),
         std::pair("centre row", m_CenterRow.value_or(0)), std::pair("centre slope", m_CenterSlope) })
    if (!std::isfinite(value))
      Fail(fmt::format("The {} is {}, but must be a finite number.", name, value));
  if (m_Angles.size() != views)
    Fail(fmt::format("There are {} angles for {} views.", m_Angles.size(), views));
  for (std::size_t view = 0; view < views; ++view)
    if (!std::isfinite(m_Angles[view]))
      Fail(fmt::format("The angle of view {} is {}, but must be a finite number.", view, m_Angles[view]));
}

std::vector<ViewMatrix> Geometry::ComputeViewMatrices(const itk::ImageBase<3> & projections,
                                                      const itk::ImageBase<3> & volume) const
{
  const auto & detector = projections.GetLargestPossibleRegion();
  Verify(detector.GetSize(2));
  const Vector z(std::array{ 0.0, 0.0, 1.0 }.data());
  std::vector<ViewMatrix> matrices;
  for (const double angle : m_Angles)
  {
    const Vector a(std::array{ std::cos(angle), -std::sin(angle), 0.0 }.data());
    const Vector t(std::array{ std::sin(angle), std::cos(angle), 0.0 }.data());
    const Vector b = z * std::cos(m_Tilt) - t * std::sin(m_Tilt);
    const Vector u = (a * std::cos(m_Roll) - b * std::sin(m_Roll)) / projections.GetSpacing()[0] + z * m_CenterSlope;
    const Vector v = (a * std::sin(m_Roll) + b * std::cos(m_Roll)) / projections.GetSpacing()[1];
    matrices.push_back({ InVoxelIndices(u, m_Center.value_or(GetMiddle(detector, 0)), volume),
                         InVoxelIndices(v, m_CenterRow.value_or(GetMiddle(detector, 1)), volume),
                         { 0, 0, 0, 1 } });
  }
  return matrices;
}

} // namespace lamino
