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

std::array<double, 4> MakeRow(const Vector & gradient, double offset)
{
  return { gradient[0], gradient[1], gradient[2], offset };
}

ViewMatrix MapByVectors(const ViewVectors & vectors, std::size_t view)
{
  const auto get = [&](std::size_t index) { return Vector(&vectors.views[view][3 * index]); };
  // A point is start + depth * (ray + u * column + v * row) in a cone, and start + u * column + v * row + some ray
  // else.
  const Vector start = get(vectors.isCone ? 0 : 1);
  const Vector ray = vectors.isCone ? get(1) - get(0) : get(0);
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

void Geometry::SetConeBeam(std::optional<ConeBeam> beam)
{
  m_ConeBeam = beam;
  Modified();
}

void Geometry::SetVectors(ViewVectors vectors)
{
  SetAngles(std::vector<double>(vectors.views.size()));
  m_Vectors = std::move(vectors);
}

double Geometry::GetMagnification() const
{
  return m_ConeBeam && !m_Vectors ? m_ConeBeam->sourceToDetector / m_ConeBeam->sourceToAxis : 1;
}

std::array<double, 2> Geometry::GetCenterOn(const itk::ImageRegion<3> & stack) const
{
  return { m_Center.value_or(GetMiddle(stack, 0)), m_CenterRow.value_or(GetMiddle(stack, 1)) };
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
  if (m_ConeBeam && !(m_ConeBeam->sourceToAxis > 0 && m_ConeBeam->sourceToDetector >= m_ConeBeam->sourceToAxis &&
                      std::isfinite(m_ConeBeam->sourceToDetector)))
    Fail(fmt::format("The source is {} from the axis and {} from the detector, but both must be positive, and the "
                     "second no less than the first.",
                     m_ConeBeam->sourceToAxis, m_ConeBeam->sourceToDetector));
  if (m_Angles.size() != views)
    Fail(
      fmt::format("There are {} {} for {} views.", m_Angles.size(), m_Vectors ? "sets of vectors" : "angles", views));
  for (std::size_t view = 0; view < views; ++view)
    if (!std::isfinite(m_Angles[view]))
      Fail(fmt::format("The angle of view {} is {}, but must be a finite number.", view, m_Angles[view]));
}

ViewMatrix Geometry::MapPoints(std::size_t view, const ProjectionImage::SpacingType & pixelSize) const
{
  if (m_Vectors)
    return MapByVectors(*m_Vectors, view);
  const double angle = m_Angles[view];
  const Vector z(std::array{ 0.0, 0.0, 1.0 }.data());
  const Vector a(std::array{ std::cos(angle), -std::sin(angle), 0.0 }.data());
  const Vector t(std::array{ std::sin(angle), std::cos(angle), 0.0 }.data());
  const Vector b = z * std::cos(m_Tilt) - t * std::sin(m_Tilt);
  const Vector w = t * std::cos(m_Tilt) + z * std::sin(m_Tilt);
  const Vector u =
    (a * std::cos(m_Roll) - b * std::sin(m_Roll)) * GetMagnification() / pixelSize[0] + z * m_CenterSlope;
  const Vector v = (a * std::sin(m_Roll) + b * std::cos(m_Roll)) * GetMagnification() / pixelSize[1];
  return { MakeRow(u, 0), MakeRow(v, 0), MakeRow(w * (m_ConeBeam ? -1 / m_ConeBeam->sourceToAxis : 0), 1) };
}

std::vector<ViewMatrix> Geometry::ComputeViewMatrices(const itk::ImageBase<3> & projections,
                                                      const itk::ImageBase<3> & volume) const
{
  Verify(projections.GetLargestPossibleRegion().GetSize(2));
  const auto center = GetCenterOn(projections.GetLargestPossibleRegion());
  const Vector origin = volume.GetOrigin().GetVectorFromOrigin();
  std::array<Vector, 3> steps;
  for (unsigned int axis = 0; axis < 3; ++axis)
    for (unsigned int component = 0; component < 3; ++component)
      steps[axis][component] = volume.GetDirection()(component, axis) * volume.GetSpacing()[axis];
  std::vector<ViewMatrix> matrices;
  matrices.reserve(m_Angles.size());
  for (std::size_t view = 0; view < m_Angles.size(); ++view)
  {
    ViewMatrix matrix = Rebase(MapPoints(view, projections.GetSpacing()), { 0, 0, 0 }, { -center[0], -center[1] });
    for (auto & row : matrix)
    {
      const Vector gradient(row.data());
      row = { gradient * steps[0], gradient * steps[1], gradient * steps[2], row[3] + gradient * origin };
    }
    matrices.push_back(matrix);
  }
  return matrices;
}

std::vector<ViewMatrix> Geometry::ComputeViewMatrices(const itk::ImageBase<3> & projections) const
{
  return ComputeViewMatrices(projections, *VolumeImage::New());
}

} // namespace lamino
