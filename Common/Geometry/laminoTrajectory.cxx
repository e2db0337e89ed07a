#include "laminoTrajectory.h"

#include <cmath>

namespace lamino
{

namespace
{
using ItkVector = itk::Vector<double, 3>;
}

ViewMatrix Orbit::MapPoints(double angle, const std::array<double, 2> & pixelSize) const
{
  const ItkVector z(std::array{ 0.0, 0.0, 1.0 }.data());
  const ItkVector a(std::array{ std::cos(angle), -std::sin(angle), 0.0 }.data());
  const ItkVector t(std::array{ std::sin(angle), std::cos(angle), 0.0 }.data());
  const ItkVector b = z * std::cos(tilt) - t * std::sin(tilt);
  const ItkVector w = t * std::cos(tilt) + z * std::sin(tilt);
  // The detector's axes and normal, in terms of a, b and w.
  const ItkVector across(std::array{ std::cos(detectorYaw), 0.0, std::sin(detectorYaw) }.data());
  const ItkVector ahead(std::array{ -std::sin(detectorYaw), 0.0, std::cos(detectorYaw) }.data());
  const ItkVector upright(std::array{ 0.0, 1.0, 0.0 }.data());
  const ItkVector down = upright * std::cos(detectorPitch) + ahead * std::sin(detectorPitch);
  const ItkVector normal = ahead * std::cos(detectorPitch) - upright * std::sin(detectorPitch);
  const auto toPhysical = [&](const ItkVector & vector) { return a * vector[0] + b * vector[1] + w * vector[2]; };
  const auto getGradient = [&](const ItkVector & axis) {
    return toPhysical(axis - normal * (axis[2] / normal[2])) * GetMagnification();
  };

  const ItkVector u = getGradient(across * std::cos(roll) - down * std::sin(roll)) / pixelSize[0] + z * centerSlope;
  const ItkVector v = getGradient(across * std::sin(roll) + down * std::cos(roll)) / pixelSize[1];
  const ItkVector depth = toPhysical(normal) * (cone ? -1 / (cone->sourceToAxis * normal[2]) : 0);
  return { { { u[0], u[1], u[2], 0 }, { v[0], v[1], v[2], 0 }, { depth[0], depth[1], depth[2], 1 } } };
}

std::array<double, 2> Trajectory::GetCenter(std::size_t view) const
{
  const Shift shift = orbit && !orbit->shifts.empty() ? orbit->shifts[view] : Shift{};
  return { center[0] + shift[0], center[1] + shift[1] };
}

std::vector<ViewMatrix> Trajectory::MapVoxels(const itk::ImageBase<3> & volume) const
{
  const ItkVector origin = volume.GetOrigin().GetVectorFromOrigin();
  std::array<ItkVector, 3> steps;
  for (unsigned int axis = 0; axis < 3; ++axis)
    for (unsigned int component = 0; component < 3; ++component)
      steps[axis][component] = volume.GetDirection()(component, axis) * volume.GetSpacing()[axis];
  std::vector<ViewMatrix> mapped = matrices;
  for (ViewMatrix & matrix : mapped)
    for (auto & row : matrix)
    {
      const ItkVector gradient(row.data());
      row = { gradient * steps[0], gradient * steps[1], gradient * steps[2], row[3] + gradient * origin };
    }
  return mapped;
}

} // namespace lamino
