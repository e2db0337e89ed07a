#include "laminoSeenSpace.h"

#include "laminoSampleExtent.h"

namespace lamino
{

SeenSpace::SeenSpace(const Trajectory & trajectory)
  : pixel{ HUGE_VAL, HUGE_VAL }
  , slice(HUGE_VAL)
  , radius(Field(trajectory).radius)
  , heights{ HUGE_VAL, -HUGE_VAL }
{
  const auto corners = GetCorners(trajectory.stack);
  for (const ViewMatrix & matrix : trajectory.matrices)
  {
    const auto origin = ProjectVoxel(matrix, {});
    const ViewMatrix centered = CenterOnOrigin(matrix);
    for (unsigned int axis = 0; axis < 2; ++axis)
      pixel[axis] =
        std::min(pixel[axis], origin[2] / std::hypot(centered[axis][0], centered[axis][1], centered[axis][2]));
    slice = std::min(slice, origin[2] / std::hypot(centered[0][2], centered[1][2]));
    for (const double row : { corners[0][1], corners[3][1] })
    {
      const double height = Ray(matrix, origin[0], row).height;
      heights = { std::min(heights[0], height), std::max(heights[1], height) };
    }
  }
}

} // namespace lamino
