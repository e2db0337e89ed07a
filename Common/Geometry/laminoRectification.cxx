#include "laminoRectification.h"

#include "laminoCircle.h"

#include <vnl/vnl_cross.h>
#include <vnl/vnl_inverse.h>

namespace lamino
{

namespace
{

using Vector = Circle::Vector;
using Homography = Rectification::Homography;

/** The source of a cone, or the direction towards it in a parallel beam. */
Vector FindSource(const ViewMatrix & matrix)
{
  const std::array rows{ Vector(matrix[0].data()), Vector(matrix[1].data()), Vector(matrix[2].data()) };
  if (!IsCone(matrix))
    return vnl_cross_3d(rows[1], rows[0]).normalize();
  const Homography linear = Homography().set_row(0, rows[0]).set_row(1, rows[1]).set_row(2, rows[2]);
  return -(vnl_inverse(linear) * Vector(matrix[0][3], matrix[1][3], matrix[2][3]));
}

/** The plane through the circle's foot that faces one view's source, with a and b as docs/geometry.md has them. */
struct FacingPlane
{
  FacingPlane(const ViewMatrix & real, const Vector & source, const Circle & circle, const Vector & middle)
  {
    const Vector w = Vector(source - circle.foot).normalize();
    const Vector a = vnl_cross_3d(w, circle.axis).normalize();
    const std::array<Vector, 3> gradients{ a, vnl_cross_3d(a, w),
                                           IsCone(real) ? -w / (source - circle.foot).magnitude() : Vector(0.0) };
    for (unsigned int row = 0; row < 3; ++row)
    {
      const Vector & gradient = gradients[row];
      matrix[row] = { gradient[0], gradient[1], gradient[2], (row == 2 ? 1 : 0) - dot_product(gradient, circle.foot) };
      const Vector own(real[row].data());
      toReal.set_row(
        row, Vector(dot_product(own, a), dot_product(own, gradients[1]), dot_product(own, circle.foot) + real[row][3]));
    }
    ofMiddle = FromReal(middle);
  }

  /** NaN for a pixel whose ray does not meet the plane. */
  Vector FromReal(const Vector & pixel) const
  {
    const Vector point = vnl_inverse(toReal) * pixel;
    return point / (point[2] > 0 ? point[2] : NAN);
  }

  /** The length along a (axis 0) or b that moves by one real pixel at the detector's middle. */
  double GetStep(unsigned int axis) const
  {
    const Vector pixel = toReal * ofMiddle;
    const Vector change = toReal.get_column(axis) - pixel * (toReal(2, axis) / pixel[2]);
    return pixel[2] / change.magnitude();
  }

  /** From physical points to (a, b). */
  ViewMatrix matrix{};
  Homography toReal;
  Vector ofMiddle;
};

} // namespace

std::optional<Rectification> Rectification::Find(const Trajectory & real)
{
  if (real.orbit && real.orbit->FacesBeam())
    return std::nullopt;
  std::vector<Vector> sources(real.matrices.size());
  std::ranges::transform(real.matrices, sources.begin(), FindSource);
  auto circle = Circle::Fit(sources);
  if (!circle)
    return std::nullopt;
  if (!real.IsCone())
    circle->foot.fill(0);

  const auto corners = GetCorners(real.stack);
  const Vector middle((corners[0][0] + corners[3][0]) / 2, (corners[0][1] + corners[3][1]) / 2, 1);
  std::vector<FacingPlane> planes;
  Orbit orbit{ std::atan2(circle->height, circle->radius), 0, 0, {}, {} };
  if (const double distance = std::hypot(circle->height, circle->radius); real.IsCone())
    orbit.cone = { distance, distance };
  for (std::size_t view = 0; view < sources.size(); ++view)
  {
    planes.emplace_back(real.matrices[view], sources[view], *circle, middle);
    orbit.angles.push_back(circle->GetAngle(sources[view]));
  }

  // The real detector's middle keeps its place within a pixel, so that one which faces the beam is only copied.
  Rectification result{ { {}, real.stack, { HUGE_VAL, HUGE_VAL }, {}, {} }, {} };
  Trajectory & own = result.trajectory;
  orbit.shifts.resize(planes.size());
  for (unsigned int axis = 0; axis < 2; ++axis)
  {
    for (const FacingPlane & plane : planes)
      own.pixelSize[axis] = std::min(own.pixelSize[axis], plane.GetStep(axis));
    std::array<double, 2> reach{};
    for (const FacingPlane & plane : planes)
      for (std::size_t corner = 0; corner < 4; ++corner)
      {
        const double at =
          (plane.FromReal({ corners[corner][0], corners[corner][1], 1 }) - plane.ofMiddle)[axis] / own.pixelSize[axis];
        // A detector that the rays graze would need a virtual one without bounds.
        if (!(std::abs(at) < 4 * static_cast<double>(std::max(real.stack.GetSize(0), real.stack.GetSize(1)))))
          return std::nullopt;
        reach = { std::max(reach[0], -at), std::max(reach[1], at) };
      }
    const double fraction = middle[axis] - std::floor(middle[axis]);
    const double ownMiddle = std::floor(reach[0] - fraction + 0.01) + fraction;
    own.stack.SetIndex(axis, 0);
    own.stack.SetSize(axis, static_cast<std::size_t>(ownMiddle + reach[1] + 0.01) + 1);
    for (std::size_t view = 0; view < planes.size(); ++view)
    {
      orbit.shifts[view][axis] = ownMiddle - planes[view].ofMiddle[axis] / own.pixelSize[axis];
      own.center[axis] += orbit.shifts[view][axis] / static_cast<double>(planes.size());
    }
    for (Shift & shift : orbit.shifts)
      shift[axis] -= own.center[axis];
  }

  own.orbit = std::move(orbit);
  for (std::size_t view = 0; view < planes.size(); ++view)
  {
    const auto center = own.GetCenter(view);
    Homography toPlane = Homography().set_identity();
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      toPlane(axis, axis) = own.pixelSize[axis];
      toPlane(axis, 2) = -center[axis] * own.pixelSize[axis];
      for (double & term : planes[view].matrix[axis])
        term /= own.pixelSize[axis];
    }
    own.matrices.push_back(Rebase(planes[view].matrix, {}, { -center[0], -center[1] }));
    result.homographies.push_back(planes[view].toReal * toPlane);
  }
  return result;
}

double Rectification::ToOwnColumn(double column, const itk::ImageRegion<3> & real) const
{
  const auto corners = GetCorners(real);
  double sum = 0;
  for (const Homography & homography : homographies)
  {
    const Vector own = vnl_inverse(homography) * Vector(column, (corners[0][1] + corners[3][1]) / 2, 1);
    sum += own[0] / own[2];
  }
  return sum / static_cast<double>(homographies.size());
}

} // namespace lamino
