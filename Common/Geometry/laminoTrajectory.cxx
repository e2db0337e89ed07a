#include "laminoTrajectory.h"

#include <cmath>

namespace lamino
{

using Vector = itk::Vector<double, 3>;

ViewMatrix Orbit::MapPoints(double angle, const std::array<double, 2> & pixelSize) const
{
  const Vector z(std::array{ 0.0, 0.0, 1.0 }.data());
  const Vector a(std::array{ std::cos(angle), -std::sin(angle), 0.0 }.data());
  const Vector t(std::array{ std::sin(angle), std::cos(angle), 0.0 }.data());
  const Vector b = z * std::cos(tilt) - t * std::sin(tilt);
  const Vector w = t * std::cos(tilt) + z * std::sin(tilt);
  const Vector u = (a * std::cos(roll) - b * std::sin(roll)) * GetMagnification() / pixelSize[0] + z * centerSlope;
  const Vector v = (a * std::sin(roll) + b * std::cos(roll)) * GetMagnification() / pixelSize[1];
  const Vector depth = w * (cone ? -1 / cone->sourceToAxis : 0);
  return { { { u[0], u[1], u[2], 0 }, { v[0], v[1], v[2], 0 }, { depth[0], depth[1], depth[2], 1 } } };
}

std::vector<ViewMatrix> Trajectory::MapVoxels(const itk::ImageBase<3> & volume) const
{
  const Vector origin = volume.GetOrigin().GetVectorFromOrigin();
  std::array<Vector, 3> steps;
  for (unsigned int axis = 0; axis < 3; ++axis)
    for (unsigned int component = 0; component < 3; ++component)
      steps[axis][component] = volume.GetDirection()(component, axis) * volume.GetSpacing()[axis];
  std::vector<ViewMatrix> mapped = matrices;
  for (ViewMatrix & matrix : mapped)
    for (auto & row : matrix)
    {
      const Vector gradient(row.data());
      row = { gradient * steps[0], gradient * steps[1], gradient * steps[2], row[3] + gradient * origin };
    }
  return mapped;
}

} // namespace lamino
