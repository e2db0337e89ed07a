#pragma once

#include <itkImageRegion.h>

#include <array>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** Maps a voxel's index (i, j, k, 1) to depth * (u, v, 1), for the detector's index (u, v). The depth is 1 in a
 * parallel beam. In a cone it is the distance from the source along the central ray, over that of the physical origin.
 */
using ViewMatrix = std::array<std::array<double, 4>, 3>;

inline bool IsCone(const ViewMatrix & matrix)
{
  return matrix[2][0] != 0 || matrix[2][1] != 0 || matrix[2][2] != 0;
}

/** The indices of a region's eight corner voxels. */
std::array<std::array<double, 3>, 8> GetCorners(const itk::ImageRegion<3> & region);

/** The column, row and depth of a voxel. */
inline std::array<double, 3> ProjectVoxel(const ViewMatrix & matrix, const std::array<double, 3> & index)
{
  const auto apply = [&](const auto & row) {
    return row[0] * index[0] + row[1] * index[1] + row[2] * index[2] + row[3];
  };
  const double depth = apply(matrix[2]);
  const double scale = 1 / depth;
  return { apply(matrix[0]) * scale, apply(matrix[1]) * scale, depth };
}

/** The lowest and highest column (axis 0), row (1) or depth (2) over a region that lies in front of the source. */
std::pair<double, double> GetRange(const ViewMatrix & matrix, unsigned int axis, const itk::ImageRegion<3> & region);

/** The same map for voxels counted from `voxel`, and pixels counted from `pixel`. */
ViewMatrix Rebase(ViewMatrix matrix, const std::array<double, 3> & voxel, const std::array<double, 2> & pixel);

/** The same map for pixels counted from the origin's picture. */
inline ViewMatrix CenterOnOrigin(const ViewMatrix & matrix)
{
  const auto origin = ProjectVoxel(matrix, {});
  return Rebase(matrix, {}, { origin[0], origin[1] });
}

/** The same map for blocks of `voxels` and of `pixels`. The first of each starts where index 0 does. */
ViewMatrix Coarsen(ViewMatrix matrix, const std::array<double, 3> & voxels, const std::array<double, 2> & pixels);

/** The points that fall on one pixel, for a matrix that maps physical points. */
struct Ray
{
  Ray(const ViewMatrix & matrix, double column, double row);

  /** Its heights, in order, while it is within `radius` of the z axis. Both are `height` if it never is. */
  std::array<double, 2> GetHeightsWithin(double radius) const;

  /** From the z axis, and its height where it is closest. */
  double distance;
  double height;
  /** Its rise per length across z, without a sign. */
  double slope;
};

/** How far from the z axis every view sees the points at a height, for matrices that map physical points. */
double FindSeenRadius(const std::vector<ViewMatrix> & matrices, const itk::ImageRegion<3> & detector, double height);

/** Whether a region is one slice that every view sees in the detector's one row, as in 2D. */
bool IsFlat(const std::vector<ViewMatrix> & matrices,
            const itk::ImageRegion<3> & region,
            const itk::ImageRegion<3> & detector);

/** Throws if a region reaches the source, or projects further from the detector than the kernels can count. */
void VerifyProjectable(const std::vector<ViewMatrix> & matrices, itk::ImageRegion<3> region);

/** Whether a volume's `region` can project onto `detector` in any view. */
bool IsSeen(const itk::ImageRegion<3> & detector,
            const std::vector<ViewMatrix> & matrices,
            const itk::ImageRegion<3> & region);

/** The rows of `detector` that a volume's `region` can project onto in any view. It has at least one row. */
itk::ImageRegion<3> CropToNeededRows(itk::ImageRegion<3> detector,
                                     const std::vector<ViewMatrix> & matrices,
                                     const itk::ImageRegion<3> & region,
                                     std::size_t raysPerVoxel = 1);

} // namespace lamino
#pragma GCC visibility pop
