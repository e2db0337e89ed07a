#include "laminoPhantomProjectionSource.h"

#include "laminoError.h"

#include <itkImageRegionRange.h>

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

using Vector = std::array<double, 3>;

/** Takes a vector from the detector's frame (columns, rows, beam) into the sample's, undoing roll, tilt and rotation.
 */
Vector ToSample(const Geometry & geometry, double angle, const Vector & vector)
{
  const auto turn = [](double first, double second, double by) {
    return std::pair(first * std::cos(by) + second * std::sin(by), second * std::cos(by) - first * std::sin(by));
  };
  const auto [a, b] = turn(vector[0], vector[1], geometry.GetRoll());
  const auto [z, t] = turn(b, vector[2], geometry.GetTilt());
  const auto [x, y] = turn(a, t, angle);
  return { x, y, z };
}

/** The first and last index on one detector axis, within `region`, that a shape's bounding box covers. */
std::pair<long, long> GetShadow(const Shape & shape,
                                const ViewMatrix & matrix,
                                const itk::ImageRegion<3> & region,
                                unsigned int axis)
{
  const auto first = static_cast<double>(region.GetIndex(axis));
  const auto last = static_cast<double>(region.GetUpperIndex()[axis]);
  std::pair range(last + 1, first - 1);
  for (auto corner : GetCorners(itk::Size<3>::Filled(2)))
  {
    for (std::size_t component = 0; component < 3; ++component)
      corner[component] = shape.center[component] + (2 * corner[component] - 1) * shape.halfSize[component];
    const auto pixel = ProjectVoxel(matrix, corner);
    range = pixel[2] > 0 ? std::pair(std::min(range.first, pixel[axis]), std::max(range.second, pixel[axis]))
                         : std::pair(first, last);
  }
  return { std::lround(std::max(range.first, first)), std::lround(std::min(range.second, last)) };
}

} // namespace

PhantomProjectionSource::PhantomProjectionSource()
{
  AddRequiredInputName("Geometry");
}

void PhantomProjectionSource::GenerateOutputInformation()
{
  const std::size_t views = GetGeometry()->CountViews();
  GetGeometry()->Verify(views);
  if (m_DetectorSize[0] == 0 || m_DetectorSize[1] == 0 || views == 0)
    Fail("A simulated scan needs at least one column, row and view.");
  if (GetGeometry()->GetCenterSlope() != 0 || GetGeometry()->GetVectors() || GetGeometry()->GetDetectorPitch() != 0 ||
      GetGeometry()->GetDetectorYaw() != 0)
    Fail("A simulated scan cannot have a centre slope, vectors, or a pitched or yawed detector.");
  GetOutput()->SetLargestPossibleRegion(itk::Size<3>{ { m_DetectorSize[0], m_DetectorSize[1], views } });
}

void PhantomProjectionSource::DynamicThreadedGenerateData(const ProjectionImage::RegionType & region)
{
  const Geometry & geometry = *GetGeometry();
  ProjectionImage & output = *GetOutput();
  const itk::ImageRegionRange<ProjectionImage> pixels(output, region);
  std::ranges::fill(pixels, 0.0F);
  const Trajectory trajectory = geometry.MakeTrajectory(output);
  const auto frame = MakeVolumeGrid({ { 1, 1, 1 } }, { 1, 1, 1 }, {}, m_Rotation);
  const auto matrices = trajectory.MapVoxels(*frame);
  const auto toPhantom = [&](double angle, const Vector & vector) {
    const auto turned = frame->GetInverseDirection() * itk::Vector<double, 3>(ToSample(geometry, angle, vector).data());
    return Vector{ turned[0], turned[1], turned[2] };
  };
  const auto & cone = geometry.GetConeBeam();

  for (long view = region.GetIndex(2); view <= region.GetUpperIndex()[2]; ++view)
  {
    const auto [center, centerRow] = trajectory.GetCenter(view);
    const double angle = geometry.GetAngles()[view];
    const Vector alongRow = toPhantom(angle, { 1, 0, 0 });
    const Vector alongColumn = toPhantom(angle, { 0, 1, 0 });
    const Vector beam = toPhantom(angle, { 0, 0, 1 });
    for (const Shape & shape : m_Phantom)
    {
      const auto [left, right] = GetShadow(shape, matrices[view], region, 0);
      const auto [top, bottom] = GetShadow(shape, matrices[view], region, 1);
      for (long v = top; v <= bottom; ++v)
        for (long u = left; u <= right; ++u)
        {
          // Where the ray crosses the plane of the axis.
          const double a = (static_cast<double>(u) - center) / geometry.GetMagnification();
          const double b = (static_cast<double>(v) - centerRow) / geometry.GetMagnification();
          const double toSource = cone ? std::sqrt(a * a + b * b + cone->sourceToAxis * cone->sourceToAxis) : 0;
          Vector point;
          Vector direction = beam;
          for (std::size_t axis = 0; axis < 3; ++axis)
          {
            point[axis] = a * alongRow[axis] + b * alongColumn[axis];
            direction[axis] = cone ? (cone->sourceToAxis * beam[axis] - point[axis]) / toSource : beam[axis];
          }
          output.GetPixel({ { u, v, view } }) +=
            static_cast<float>(shape.attenuation * shape.GetChord(point, direction));
        }
    }
  }
}

} // namespace lamino
