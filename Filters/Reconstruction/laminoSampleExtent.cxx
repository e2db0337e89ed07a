#include "laminoSampleExtent.h"

#include "laminoArithmetic.h"
#include "laminoFocusedHeights.h"
#include "laminoShadows.h"
#include "laminoViewShares.h"
#include "laminoVolumeGrid.h"

namespace lamino
{
namespace
{

void Include(std::optional<std::array<double, 2>> & range, double low, double high)
{
  range = range ? std::array{ std::min((*range)[0], low), std::max((*range)[1], high) } : std::array{ low, high };
}

/** Each ray of a shadow meets the sample somewhere within its radius. */
void AddShadows(SampleExtent & extent, const Thumbnails & views, const itk::ImageRegion<3> & stack, const Field & field)
{
  const Shadows shadows(views);
  const Thumbnails & seen = shadows.views;
  extent.resolution = seen.GetPixelLength();
  double radius = 0;
  for (const auto & [column, row, view] : shadows.rowEnds)
  {
    const double stored =
      static_cast<double>(stack.GetIndex(0)) + (static_cast<double>(column) + 0.5) * seen.block[0] - 0.5;
    const bool isAtLeft = column == 0;
    const bool isAtRight = column + 1 == seen.size[0];
    Include(extent.columns, isAtLeft ? static_cast<double>(stack.GetIndex(0) - 1) : stored,
            isAtRight ? static_cast<double>(stack.GetUpperIndex()[0] + 1) : stored);
    const double distance = Ray(seen.matrices[view], column, row).distance;
    radius = std::max(radius, distance);
    if ((isAtLeft || isAtRight) && distance > field.radius - 2 * extent.resolution)
      extent.isWiderThanField = true;
  }
  if (shadows.rowEnds.empty() || (extent.isWiderThanField && field.isTilted))
    return;

  std::array heights{ HUGE_VAL, -HUGE_VAL };
  for (const auto & [column, row, view] : shadows.rowMiddles)
  {
    const auto [low, high] = Ray(seen.matrices[view], column, row).GetHeightsWithin(radius + extent.resolution);
    heights = { std::min(heights[0], high), std::max(heights[1], low) };
  }
  // Crossed bounds mean that one plane would do, and leave its height open.
  if (heights[0] <= heights[1])
    extent.heights = heights;
}

double MeasureEdgeShare(const Thumbnails & views)
{
  const auto last = static_cast<long>(views.size[0] - 1);
  double atEdge = 0;
  double onAxis = 0;
  for (std::size_t view = 0; view < views.size[2]; ++view)
  {
    const long axis =
      std::lround(std::clamp(ProjectVoxel(views.matrices[view], {})[0], 0.0, static_cast<double>(last)));
    for (std::size_t row = 0; row < views.size[1]; ++row)
    {
      const float * values = views.GetRow(row, view);
      atEdge += values[2 * axis < last ? last : 0];
      onAxis += values[axis];
    }
  }
  return onAxis > 0 ? std::max(atEdge / onAxis, 0.0) : 0;
}

} // namespace

Field::Field(const Trajectory & trajectory)
{
  const auto & matrices = trajectory.matrices;
  const auto corners = GetCorners(trajectory.stack);
  double elevation = 0;
  for (const ViewMatrix & matrix : matrices)
  {
    const double middleRow = (corners[0][1] + corners[3][1]) / 2;
    for (const double column : { corners[0][0], corners[3][0] })
      radius = std::max(radius, Ray(matrix, column, middleRow).distance);
    const auto origin = ProjectVoxel(matrix, {});
    elevation += std::atan(Ray(matrix, origin[0], origin[1]).slope) / static_cast<double>(matrices.size());
  }
  isTilted = elevation >= FlatSampleTilt;
}

std::size_t SampleExtent::ChooseViewStep(const Trajectory & trajectory)
{
  const auto getWidestGap = [&](std::size_t step) {
    return AngularCoverage(TakeEvery(trajectory.orbit->angles, step), {}, 2 * Pi, 2 * Pi).widestBridgedGap;
  };
  // In a scan of several turns, one step may meet the same few angles again and again.
  const std::size_t usual = std::max<std::size_t>(trajectory.matrices.size() / EnoughViews, 1);
  std::size_t best = usual;
  for (std::size_t step = usual + 1; step <= usual + 2 && usual > 1 && trajectory.orbit; ++step)
    best = getWidestGap(step) < 0.8 * getWidestGap(best) ? step : best;
  return best;
}

SampleExtent SampleExtent::Survey(const Device::Pointer & device,
                                  ProjectionImage * views,
                                  const Trajectory & trajectory,
                                  std::size_t viewStep,
                                  std::size_t viewsPerBatch,
                                  const std::function<std::set<std::size_t>()> & findBlankViews)
{
  views->UpdateOutputInformation();

  const Thumbnails thumbnails =
    Thumbnails::Load(device, views, trajectory.matrices, viewStep, viewsPerBatch, findBlankViews);
  SampleExtent extent;
  if (thumbnails.size[0] < Thumbnails::FewestColumns || thumbnails.size[2] == 0)
    return extent;

  const Field field(trajectory);
  AddShadows(extent, thumbnails, trajectory.stack, field);
  extent.edgeShare = MeasureEdgeShare(thumbnails);
  if (const auto focused = field.isTilted ? FindFocusedHeights(thumbnails) : std::nullopt)
    Include(extent.heights, (*focused)[0], (*focused)[1]);
  return extent;
}

} // namespace lamino
