#include "laminoGeometry.h"

#include "laminoArithmetic.h"
#include "laminoError.h"

#include <fmt/core.h>

#include <cmath>

namespace lamino
{
namespace
{

using ItkVector = itk::Vector<double, 3>;

double GetMiddle(const itk::ImageRegion<3> & region, unsigned int axis)
{
  return static_cast<double>(region.GetIndex(axis)) + (static_cast<double>(region.GetSize(axis)) - 1) / 2;
}

std::array<double, 4> MakeRow(const ItkVector & gradient, double offset)
{
  return { gradient[0], gradient[1], gradient[2], offset };
}

ViewMatrix MapByVectors(const ViewVectors & vectors, std::size_t view)
{
  const auto get = [&](std::size_t index) { return ItkVector(&vectors.views[view][3 * index]); };
  // A point is start + depth * (ray + u * column + v * row) in a cone, and start + u * column + v * row + some ray
  // else.
  const ItkVector start = get(vectors.isCone ? 0 : 1);
  const ItkVector ray = vectors.isCone ? get(1) - get(0) : get(0);
  const std::array inverse{ itk::CrossProduct(get(3), ray), itk::CrossProduct(ray, get(2)),
                            itk::CrossProduct(get(2), get(3)) };
  const double volume = inverse[2] * ray;
  if (!(std::abs(volume) > 1e-6 * ray.GetNorm() * get(2).GetNorm() * get(3).GetNorm()) ||
      !std::isfinite(start.GetNorm()))
    Fail(fmt::format("The vectors of view {} are not finite, or give no detector that the rays cross.", view));
  const double originDepth = vectors.isCone ? -(inverse[2] * start) / volume : 1;
  if (!(originDepth > 0))
    Fail(fmt::format("The vectors of view {} put the origin behind the source.", view));
  ViewMatrix matrix;
  for (unsigned int row = 0; row < 3; ++row)
    matrix[row] = MakeRow(inverse[row] / (volume * originDepth), -(inverse[row] * start) / (volume * originDepth));
  if (!vectors.isCone)
    matrix[2] = { 0, 0, 0, 1 };
  return matrix;
}

} // namespace

void Geometry::SetAngles(std::vector<double> angles)
{
  m_Orbit.angles = std::move(angles);
  m_Vectors.reset();
  Modified();
}

void Geometry::SetFullTurn(std::size_t views)
{
  std::vector<double> angles(views);
  for (std::size_t view = 0; view < views; ++view)
    angles[view] = 2 * Pi * static_cast<double>(view) / static_cast<double>(views);
  SetAngles(std::move(angles));
}

void Geometry::SetVectors(ViewVectors vectors)
{
  SetAngles({});
  m_Vectors = std::move(vectors);
}

void Geometry::SetOrbit(Orbit orbit)
{
  m_Orbit = std::move(orbit);
  m_Vectors.reset();
  Modified();
}

itk::LightObject::Pointer Geometry::InternalClone() const
{
  auto clone = New();
  std::tie(clone->m_Orbit, clone->m_Center, clone->m_CenterRow, clone->m_Vectors) =
    std::tie(m_Orbit, m_Center, m_CenterRow, m_Vectors);
  return clone.GetPointer();
}

void Geometry::Verify(std::size_t views) const
{
  // The margin catches a right angle that was rounded to float.
  if (!(std::abs(m_Orbit.tilt) < Pi / 2 - 1e-6))
    Fail(fmt::format("The tilt is {:g} degrees, but must lie strictly between -90 and 90. Tomography has a tilt of 0.",
                     Degrees(m_Orbit.tilt)));
  for (const auto & [name, value] :
       { std::pair("pitch", m_Orbit.detectorPitch), std::pair("yaw", m_Orbit.detectorYaw) })
    if (!(std::abs(value) < Pi / 2 - 1e-6))
      Fail(fmt::format("The detector's {} is {:g} degrees, but must lie strictly between -90 and 90.", name,
                       Degrees(value)));
  for (const auto & [name, value] :
       { std::pair("roll", m_Orbit.roll), std::pair("centre", m_Center.value_or(0)),
         std::pair("centre row", m_CenterRow.value_or(0)), std::pair("centre slope", m_Orbit.centerSlope) })
    if (!std::isfinite(value))
      Fail(fmt::format("The {} is {}, but must be a finite number.", name, value));
  if (m_Orbit.cone &&
      !(m_Orbit.cone->sourceToAxis > 0 && m_Orbit.cone->sourceToDetector >= m_Orbit.cone->sourceToAxis &&
        std::isfinite(m_Orbit.cone->sourceToDetector)))
    Fail(fmt::format("The source is {} from the axis and {} from the detector, but both must be positive, and the "
                     "second no less than the first.",
                     m_Orbit.cone->sourceToAxis, m_Orbit.cone->sourceToDetector));
  if (CountViews() != views)
    Fail(fmt::format("There are {} {} for {} views.", CountViews(), m_Vectors ? "sets of vectors" : "angles", views));
  if (!m_Orbit.shifts.empty() && m_Orbit.shifts.size() != views)
    Fail(fmt::format("There are {} shifts for {} views.", m_Orbit.shifts.size(), views));
  for (std::size_t view = 0; view < m_Orbit.shifts.size(); ++view)
    if (!std::isfinite(m_Orbit.shifts[view][0] + m_Orbit.shifts[view][1]))
      Fail(fmt::format("The shift of view {} is not finite.", view));
  for (std::size_t view = 0; view < m_Orbit.angles.size(); ++view)
    if (!std::isfinite(m_Orbit.angles[view]))
      Fail(fmt::format("The angle of view {} is {}, but must be a finite number.", view, m_Orbit.angles[view]));
}

Trajectory Geometry::MakeTrajectory(const itk::ImageBase<3> & projections) const
{
  const auto & stack = projections.GetLargestPossibleRegion();
  Verify(stack.GetSize(2));
  Trajectory trajectory{ {},
                         stack,
                         { projections.GetSpacing()[0], projections.GetSpacing()[1] },
                         { m_Center.value_or(GetMiddle(stack, 0)), m_CenterRow.value_or(GetMiddle(stack, 1)) },
                         m_Vectors ? std::nullopt : std::optional(m_Orbit) };
  for (std::size_t view = 0; view < CountViews(); ++view)
  {
    const Shift shift = m_Orbit.shifts.empty() ? Shift{} : m_Orbit.shifts[view];
    trajectory.matrices.push_back(
      Rebase(m_Vectors ? MapByVectors(*m_Vectors, view) : m_Orbit.MapPoints(m_Orbit.angles[view], trajectory.pixelSize),
             {}, { -trajectory.center[0] - shift[0], -trajectory.center[1] - shift[1] }));
  }
  return trajectory;
}

} // namespace lamino
