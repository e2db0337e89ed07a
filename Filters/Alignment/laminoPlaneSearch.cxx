#include "laminoPlaneSearch.h"

#include "laminoFocusMap.h"
#include "laminoSeenSpace.h"
#include "laminoVolumeGrid.h"

namespace lamino
{

namespace
{

constexpr std::size_t Squares = 16;

} // namespace

std::optional<SamplePlane> FindSamplePlane(const std::vector<ViewLevel> & levels,
                                           const Trajectory & trajectory,
                                           std::size_t widest)
{
  std::optional<SamplePlane> plane;
  for (auto level = levels.rbegin(); level != levels.rend() && (!plane || level->size[0] <= widest); ++level)
  {
    if ((level->size[0] < 96 && level + 1 != levels.rend()) || level->size[1] < 16)
      continue;
    const SeenSpace seen(level->Convert(trajectory));
    // Past the field, some of the views still bring detail into focus, and its lever is longer.
    const double side = 2 * 1.4 * seen.radius / Squares;
    // The second look is along the first one's plane, where a square's own lean no longer blurs it.
    for (int look = plane ? 1 : 0; look < 2; ++look)
    {
      const double slice = seen.pixel[0] / (plane ? 2 : 1);
      const Rotation rotation{ plane ? plane->rotateX.value : 0, plane ? plane->rotateY.value : 0, 0 };
      const double middle = plane ? plane->height : (seen.heights[0] + seen.heights[1]) / 2;
      const double depth = plane ? plane->thickness + 32 * slice : seen.heights[1] - seen.heights[0];
      const auto cells =
        MakeVolumeGrid({ { Squares, Squares, RoundUp(static_cast<std::size_t>(depth / slice) + 1, 16) } },
                       { side, side, slice }, { 0, 0, middle }, rotation);
      const FocusMap focus(*level, trajectory, *cells);
      const auto start = plane ? FocusMap::Slopes{} : focus.Search(std::tan(Radians(12)));
      const auto fit = start ? focus.Refine(*start) : FocusMap::Fit{};
      if (!(fit.significance > 5))
        break;

      const auto normal =
        cells->GetDirection() * itk::Vector<double, 3>(std::array{ -fit.slopes[0], -fit.slopes[1], 1.0 }.data());
      const Rotation turned = TurnTowards(normal);
      const auto [lowest, highest] = focus.FindLayers(fit.slopes);
      plane = { { turned[0], fit.uncertainty[1] },
                { turned[1], fit.uncertainty[0] },
                middle + (lowest + highest) / 2 * slice / normal[2],
                (highest - lowest) * slice };
    }
    if (level->size[0] > widest)
      break;
  }
  return plane;
}

} // namespace lamino
