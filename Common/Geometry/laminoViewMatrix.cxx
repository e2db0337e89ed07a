#include "laminoViewMatrix.h"

#include "laminoError.h"
#include "laminoSupersampling.h"

#include <fmt/core.h>
#include <itkVector.h>

#include <algorithm>
#include <cmath>

namespace lamino
{

std::array<std::array<double, 3>, 8> GetCorners(const itk::ImageRegion<3> & region)
{
  std::array<std::array<double, 3>, 8> corners{};
  const std::array ends{ region.GetIndex(), region.GetUpperIndex() };
  for (unsigned int corner = 0; corner < corners.size(); ++corner)
    for (unsigned int axis = 0; axis < 3; ++axis)
      corners[corner][axis] = static_cast<double>(ends[corner >> axis & 1U][axis]);
  return corners;
}

std::pair<double, double> GetRange(const ViewMatrix & matrix, unsigned int axis, const itk::ImageRegion<3> & region)
{
  std::pair range(HUGE_VAL, -HUGE_VAL);
  for (const auto & corner : GetCorners(region))
  {
    const double value = ProjectVoxel(matrix, corner)[axis];
    range = { std::min(range.first, value), std::max(range.second, value) };
  }
  return range;
}

ViewMatrix Rebase(ViewMatrix matrix, const std::array<double, 3> & voxel, const std::array<double, 2> & pixel)
{
  for (auto & row : matrix)
    row[3] += row[0] * voxel[0] + row[1] * voxel[1] + row[2] * voxel[2];
  for (unsigned int axis = 0; axis < 2; ++axis)
    for (unsigned int term = 0; term < 4; ++term)
      matrix[axis][term] -= pixel[axis] * matrix[2][term];
  return matrix;
}

ViewMatrix Coarsen(ViewMatrix matrix, const std::array<double, 3> & voxels, const std::array<double, 2> & pixels)
{
  matrix = Rebase(matrix, { (voxels[0] - 1) / 2, (voxels[1] - 1) / 2, (voxels[2] - 1) / 2 },
                  { (pixels[0] - 1) / 2, (pixels[1] - 1) / 2 });
  for (unsigned int row = 0; row < 3; ++row)
    for (unsigned int term = 0; term < 4; ++term)
      matrix[row][term] *= (term < 3 ? voxels[term] : 1) / (row < 2 ? pixels[row] : 1);
  return matrix;
}

Ray::Ray(const ViewMatrix & matrix, double column, double row)
{
  // The ray is where two planes meet.
  const ViewMatrix planes = Rebase(matrix, {}, { column, row });
  const itk::Vector<double, 3> first(planes[0].data());
  const itk::Vector<double, 3> second(planes[1].data());
  const auto direction = itk::CrossProduct(first, second);
  const auto point =
    itk::CrossProduct(first * planes[1][3] - second * planes[0][3], direction) / direction.GetSquaredNorm();
  const double across = std::max(std::hypot(direction[0], direction[1]), 1e-9 * direction.GetNorm());
  const double step = -(point[0] * direction[0] + point[1] * direction[1]) / (across * across);
  distance = std::hypot(point[0] + step * direction[0], point[1] + step * direction[1]);
  height = point[2] + step * direction[2];
  slope = std::abs(direction[2]) / across;
}

std::array<double, 2> Ray::GetHeightsWithin(double radius) const
{
  const double rise = slope * std::sqrt(std::max(radius * radius - distance * distance, 0.0));
  return { height - rise, height + rise };
}

double FindSeenRadius(const std::vector<ViewMatrix> & matrices, const itk::ImageRegion<3> & detector, double height)
{
  const auto corners = GetCorners(detector);
  double radius = HUGE_VAL;
  for (const ViewMatrix & matrix : matrices)
    for (const double side : { 1, -1 })
    {
      const auto & corner = corners[side > 0 ? 0 : 3];
      const ViewMatrix edges = Rebase(matrix, { 0, 0, height }, { corner[0] - side / 2, corner[1] - side / 2 });
      for (unsigned int axis = 0; axis < 2; ++axis)
        radius = std::fmin(radius, side * edges[axis][3] / std::hypot(edges[axis][0], edges[axis][1]));
    }
  return std::max(radius, 0.0);
}

bool IsFlat(const std::vector<ViewMatrix> & matrices,
            const itk::ImageRegion<3> & region,
            const itk::ImageRegion<3> & detector)
{
  const auto corners = GetCorners(region);
  const auto isInRow = [&](const ViewMatrix & matrix) {
    return std::all_of(corners.begin(), corners.begin() + 3, [&](const auto & corner) {
      return std::abs(ProjectVoxel(matrix, corner)[1] - static_cast<double>(detector.GetIndex(1))) < 1e-6;
    });
  };
  return region.GetSize(2) == 1 && detector.GetSize(1) == 1 && std::ranges::all_of(matrices, isInRow);
}

void VerifyProjectable(const std::vector<ViewMatrix> & matrices, itk::ImageRegion<3> region)
{
  // Keeps positions, also of the voxels that fill up a block, within the kernels' 32.32 fixed point.
  constexpr double maxPosition = 1U << 22U;
  region.PadByRadius(1);
  const auto corners = GetCorners(region);
  for (const ViewMatrix & matrix : matrices)
    for (const auto & corner : corners)
    {
      const auto [u, v, depth] = ProjectVoxel(matrix, corner);
      if (!(depth > 0.01))
        Fail("The volume reaches the source. Check its size, and that the source's distance is in the volume's unit.");
      if (!(std::abs(u) < maxPosition && std::abs(v) < maxPosition))
        Fail(fmt::format("The volume projects {:.3g} pixels away from the detector's corner, past the limit of {:.0f}. "
                         "Check its offset, its voxel size, the pixel size and the centre.",
                         std::max(std::abs(u), std::abs(v)), maxPosition));
    }
}

bool IsSeen(const itk::ImageRegion<3> & detector,
            const std::vector<ViewMatrix> & matrices,
            const itk::ImageRegion<3> & region)
{
  const auto overlaps = [&](const ViewMatrix & matrix, unsigned int axis) {
    const auto [lowest, highest] = GetRange(matrix, axis, region);
    return highest > static_cast<double>(detector.GetIndex(axis) - 1) &&
           lowest < static_cast<double>(detector.GetUpperIndex()[axis] + 1);
  };
  return std::ranges::any_of(matrices,
                             [&](const ViewMatrix & matrix) { return overlaps(matrix, 0) && overlaps(matrix, 1); });
}

itk::ImageRegion<3> CropToNeededRows(itk::ImageRegion<3> detector,
                                     const std::vector<ViewMatrix> & matrices,
                                     const itk::ImageRegion<3> & region,
                                     std::size_t raysPerVoxel)
{
  if (detector.GetSize(1) == 1)
    return detector;
  const auto top = static_cast<double>(detector.GetIndex(1));
  const auto bottom = static_cast<double>(detector.GetUpperIndex()[1]);
  double first = bottom;
  double last = top;
  for (const ViewMatrix & matrix : matrices)
  {
    const auto [lowest, highest] = GetRange(matrix, 1, EncloseSamples(region, raysPerVoxel));
    first = std::fmin(first, std::fmax(std::floor(lowest), top));
    last = std::fmax(last, std::fmin(std::ceil(highest), bottom));
  }
  detector.SetIndex(1, static_cast<itk::IndexValueType>(first));
  detector.SetSize(1, static_cast<itk::SizeValueType>(std::max(last - first, 0.0)) + 1);
  return detector;
}

} // namespace lamino
