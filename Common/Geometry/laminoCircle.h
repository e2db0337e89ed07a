#pragma once

#include <optional>
#include <vector>
#include <vnl/vnl_vector_fixed.h>

namespace lamino
{

/** The circle on which the sources of some views lie, or on the unit sphere the directions of their rays. */
struct Circle
{
  using Vector = vnl_vector_fixed<double, 3>;

  /** Empty unless the points lie within 2% of its radius from one, whose axis passes near the origin. */
  static std::optional<Circle> Fit(const std::vector<Vector> & points);

  /** As docs/geometry.md counts it, with `axis` for z. */
  double GetAngle(const Vector & point) const;

  /** A unit vector that does not point down. */
  Vector axis;
  /** The point of the axis that is nearest to the origin. */
  Vector foot;
  /** Of the circle's plane, from there. */
  double height;
  double radius;
};

} // namespace lamino
