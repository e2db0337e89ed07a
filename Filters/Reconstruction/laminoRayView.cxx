#include "laminoRayView.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lamino
{

RayView::RayView(const ViewMatrix & matrix, const itk::Size<3> & volume, bool isFlat)
  : m_Matrix(matrix)
  , m_IsFlat(isFlat)
{
  // The ray through the volume's middle decides.
  const auto pixel = ProjectVoxel(matrix, { static_cast<double>(volume[0]) / 2, static_cast<double>(volume[1]) / 2,
                                            static_cast<double>(volume[2] - 1) / 2 });
  const auto getRun = [&](unsigned int axis) {
    const auto minor = GetMinor((axis + 1) % 3, (axis + 2) % 3);
    return std::abs(minor[0] + minor[1] * pixel[0] + minor[2] * pixel[1]);
  };
  unsigned int s = 0;
  for (unsigned int axis = 1; axis < 3; ++axis)
    s = getRun(axis) > getRun(s) ? axis : s;
  unsigned int p = (s + 1) % 3;
  unsigned int q = (s + 2) % 3;
  // Down a detector column, p moves by the column's dependence on q, and the other way round.
  const auto getSlope = [&](unsigned int axis) { return std::abs(matrix[0][axis] - pixel[0] * matrix[2][axis]); };
  if (isFlat ? p == 2 : getSlope(p) > getSlope(q))
    std::swap(p, q);
  m_Axes = { p, q, s };

  const std::array<long, 3> first{ Pad, isFlat ? 0 : static_cast<long>(Pad), -static_cast<long>(volume[s] / 2) };
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    m_Planes.SetIndex(axis, first[axis]);
    m_Planes.SetSize(axis, volume[m_Axes[axis]]);
    for (unsigned int row = 0; row < 3; ++row)
      m_Matrix[row][axis] = matrix[row][m_Axes[axis]];
  }
  m_Matrix =
    Rebase(m_Matrix, { static_cast<double>(-first[0]), static_cast<double>(-first[1]), static_cast<double>(-first[2]) },
           { 0, 0 });
}

std::array<double, 3> RayView::GetMinor(unsigned int first, unsigned int second) const
{
  // A ray lies in the planes (row 0 - u * row 2) and (row 1 - v * row 2).
  const auto cross = [&](unsigned int one, unsigned int other) {
    return m_Matrix[one][first] * m_Matrix[other][second] - m_Matrix[one][second] * m_Matrix[other][first];
  };
  return { cross(0, 1), -cross(2, 1), -cross(0, 2) };
}

bool RayView::IsUpright() const
{
  return !m_IsFlat && !IsCone() && std::abs(m_Matrix[0][0]) < 1e-9;
}

std::array<double, 2> RayView::GetReach() const
{
  const bool isCone = IsCone();
  std::array<double, 2> reach{};
  const auto corners = GetCorners(m_Planes);
  for (std::size_t corner = 0; corner < (isCone ? corners.size() : 1); ++corner)
  {
    const auto [p0, q0, s] = corners[corner];
    const double own = ProjectVoxel(m_Matrix, corners[corner])[0];
    for (const double p : { p0 - 1, p0 + 1 })
      for (const double q : { q0 - 1, q0 + 1 })
      {
        const std::array point{ p, m_IsFlat ? q0 : q, s };
        // In a cone, the corners are only close to the worst place.
        const double doubt = isCone ? 1.02 : 1;
        reach = { std::max(reach[0], doubt * std::abs(ProjectVoxel(m_Matrix, point)[0] - own)),
                  m_IsFlat ? 0 : std::max(reach[1], doubt / std::abs(GetLocal(point).perRow[0])) };
      }
  }
  return reach;
}

double RayView::GetBend() const
{
  if (!IsCone())
    return 0;
  const auto divisor = GetMinor(0, 1);
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const auto & corner : GetCorners(m_Planes))
  {
    const auto pixel = ProjectVoxel(m_Matrix, corner);
    const double value = divisor[0] + divisor[1] * pixel[0] + divisor[2] * pixel[1];
    least = std::min(least, value);
    most = std::max(most, value);
  }
  // The rows that reach it shift by about one per column at most.
  const auto reach = GetReach();
  const double change = std::abs(divisor[1]) * reach[0] + std::abs(divisor[2]) * (reach[1] + reach[0]);
  return least * most > 0 ? change / std::min(std::abs(least), std::abs(most)) : HUGE_VAL;
}

std::array<double, 3> RayView::GetMiddle() const
{
  const auto along = [&](unsigned int axis) {
    return static_cast<double>(m_Planes.GetIndex(axis)) + static_cast<double>(m_Planes.GetSize(axis) - 1) / 2;
  };
  return { along(0), along(1), along(2) };
}

RayView::Local RayView::GetLocal(const std::array<double, 3> & point) const
{
  const auto pixel = ProjectVoxel(m_Matrix, point);
  const double scale = pixel[2] > 0 ? 1 / pixel[2] : NAN;
  const auto getGradient = [&](unsigned int row) {
    const auto along = [&](unsigned int axis) {
      return (m_Matrix[row][axis] - pixel[row] * m_Matrix[2][axis]) * scale;
    };
    return std::array{ along(0), along(1), along(2) };
  };
  const auto u = getGradient(0);
  const auto v = getGradient(1);
  const double inverse = 1 / (u[0] * v[1] - u[1] * v[0]);
  return { { (u[1] * v[2] - u[2] * v[1]) * inverse, (u[2] * v[0] - u[0] * v[2]) * inverse },
           { v[1] * inverse, -v[0] * inverse },
           { -u[1] * inverse, u[0] * inverse },
           u[1] };
}

RayView::KernelArgument RayView::ToKernelArgument(std::size_t index) const
{
  const std::array minors{ GetMinor(1, 3), GetMinor(3, 0), GetMinor(1, 2), GetMinor(2, 0), GetMinor(0, 1) };
  // In a parallel beam this makes the divisor 1.
  const double scale = 1 / (IsCone() ? std::hypot(minors[4][0], minors[4][1], minors[4][2]) : minors[4][0]);
  KernelArgument argument{};
  for (std::size_t row = 0; row < minors.size(); ++row)
    for (std::size_t term = 0; term < 3; ++term)
      argument[row][term] = static_cast<float>(minors[row][term] * scale);
  argument[4][3] = static_cast<float>(index);
  for (std::size_t row = 0; row < 3; ++row)
    std::ranges::copy(m_Matrix[row], argument[5 + row].begin());
  return argument;
}

bool AreUpright(const std::vector<RayView> & views)
{
  return std::ranges::all_of(views, std::mem_fn(&RayView::IsUpright));
}

} // namespace lamino
