#include "laminoCircle.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vnl/algo/vnl_svd.h>
#include <vnl/algo/vnl_symmetric_eigensystem.h>
#include <vnl/vnl_cross.h>
#include <vnl/vnl_matrix_fixed.h>

namespace lamino
{

namespace
{

using Vector = Circle::Vector;

/** An x and a y for `axis` as z. They are the usual ones for the usual z. */
std::array<Vector, 2> Span(const Vector & axis)
{
  const Vector guide = std::abs(axis[0]) < 0.9 ? Vector(1, 0, 0) : Vector(0, 1, 0);
  const Vector y = vnl_cross_3d(axis, guide).normalize();
  return { vnl_cross_3d(y, axis), y };
}

std::optional<Circle> FitAbout(const std::vector<Vector> & points, const Vector & axis, const Vector & foot)
{
  const auto measure = [&](const Vector & point) {
    return std::pair(dot_product(point, axis), vnl_cross_3d(point - foot, axis).magnitude());
  };
  Circle circle{ axis, foot, 0, 0 };
  for (const Vector & point : points)
  {
    circle.height += measure(point).first / static_cast<double>(points.size());
    circle.radius += measure(point).second / static_cast<double>(points.size());
  }
  const auto isNear = [&](const Vector & point) {
    return std::hypot(measure(point).first - circle.height, measure(point).second - circle.radius) <
           0.02 * circle.radius;
  };
  // A straight path is close to any large circle, whose axis then lies far from the sample.
  return std::ranges::all_of(points, isNear) && foot.magnitude() < circle.radius / 2 ? std::optional(circle)
                                                                                     : std::nullopt;
}

} // namespace

std::optional<Circle> Circle::Fit(const std::vector<Vector> & points)
{
  // A short arc fixes its own axis poorly, so z is preferred.
  if (const auto usual = FitAbout(points, { 0, 0, 1 }, { 0, 0, 0 }); usual || points.size() < 3)
    return usual;

  const Vector mean = std::accumulate(points.begin(), points.end(), Vector(0.0)) / static_cast<double>(points.size());
  vnl_matrix_fixed<double, 3, 3> scatter(0.0);
  for (const Vector & point : points)
    scatter += outer_product(point - mean, point - mean);
  Vector axis = vnl_symmetric_eigensystem<double>(scatter.as_matrix()).get_eigenvector(0);
  axis *= std::copysign(1, axis[2]);

  // x^2 + y^2 is linear in x and y on a circle (Kasa 1976).
  const auto [x, y] = Span(axis);
  vnl_matrix<double> terms(points.size(), 3, 1);
  vnl_vector<double> squares(points.size());
  for (std::size_t index = 0; index < points.size(); ++index)
  {
    terms(index, 0) = 2 * dot_product(points[index], x);
    terms(index, 1) = 2 * dot_product(points[index], y);
    squares[index] = vnl_cross_3d(points[index], axis).squared_magnitude();
  }
  const auto middle = vnl_svd<double>(terms, -1e-12).solve(squares);
  return FitAbout(points, axis, middle[0] * x + middle[1] * y);
}

double Circle::GetAngle(const Vector & point) const
{
  const auto [x, y] = Span(axis);
  return std::atan2(dot_product(point - foot, x), dot_product(point - foot, y));
}

} // namespace lamino
