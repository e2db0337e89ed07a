#include "laminoSolverDomain.h"

#include "laminoArithmetic.h"
#include "laminoDefaultVolume.h"
#include "laminoVolumeGrid.h"

namespace lamino
{
namespace
{

using Region = SolverDomain::Region;
using Range = std::array<double, 2>;

Range Unite(const Range & one, const Range & other)
{
  return { std::min(one[0], other[0]), std::max(one[1], other[1]) };
}

/** Those of each view's corners, and of the middles of its first and last row. */
std::vector<Ray> GetOuterRays(const std::vector<ViewMatrix> & matrices, const Region & detector)
{
  const auto corners = GetCorners(detector);
  std::vector<Ray> rays;
  for (const ViewMatrix & matrix : matrices)
    for (const double column : { corners[0][0], (corners[0][0] + corners[3][0]) / 2, corners[3][0] })
      for (const double row : { corners[0][1], corners[3][1] })
        rays.emplace_back(matrix, column, row);
  return rays;
}

/** The volume, and on the axes that `grows` the voxels whose middles are within `margin` of a box about the z axis. */
Region Enclose(const itk::ImageBase<3> & volume,
               double radius,
               const Range & heights,
               const std::array<bool, 3> & grows,
               double margin)
{
  auto first = volume.GetLargestPossibleRegion().GetIndex();
  auto last = volume.GetLargestPossibleRegion().GetUpperIndex();
  for (unsigned int corner = 0; corner < 8; ++corner)
  {
    const std::array point{ (corner & 1U) != 0 ? radius : -radius, (corner & 2U) != 0 ? radius : -radius,
                            heights[corner / 4] };
    itk::ContinuousIndex<double, 3> index;
    static_cast<void>(volume.TransformPhysicalPointToContinuousIndex(itk::Point<double, 3>(point.data()), index));
    for (unsigned int axis = 0; axis < 3; ++axis)
      if (const double at = std::clamp(index[axis], -1e6, 1e6); grows[axis])
      {
        first[axis] = std::min(first[axis], std::lround(std::ceil(at - margin)));
        last[axis] = std::max(last[axis], std::lround(std::floor(at + margin)));
      }
  }
  Region region;
  region.SetIndex(first);
  region.SetUpperIndex(last);
  return region;
}

/** How many times wider than the field the sample is, which no view shows. */
double GuessWidth(const SampleExtent & sample, bool isTilted)
{
  constexpr double widest = 4;
  if (!sample.isWiderThanField || isTilted)
    return sample.isWiderThanField ? widest : 1;
  // A uniform disc of this radius has such views, and a square of this half width has its area.
  const double radius = 1 / std::sqrt(std::max(1 - sample.edgeShare * sample.edgeShare, 1e-6));
  return std::clamp(radius * std::sqrt(Pi) / 2, 1.25, widest);
}

} // namespace

SolverDomain::SolverDomain(const Region & volume)
  : padded(volume)
  , whole(volume)
  , continued(volume)
{}

SolverDomain::SolverDomain(const Trajectory & trajectory,
                           const itk::ImageBase<3> & volume,
                           const SampleExtent & sample,
                           bool isWider,
                           std::optional<std::size_t> padding)
{
  const auto & matrices = trajectory.matrices;
  const auto ofVoxels = trajectory.MapVoxels(volume);
  const Region & detector = trajectory.stack;
  const Region & grid = volume.GetLargestPossibleRegion();
  const Field field(trajectory);
  const bool isTurned = std::abs(volume.GetDirection()(2, 2)) < 1 - 1e-9;
  isTilted = field.isTilted || isTurned;
  const auto rays = GetOuterRays(matrices, isTilted ? detector : CropToNeededRows(detector, ofVoxels, grid));

  double radius = field.radius * GuessWidth(sample, field.isTilted);
  Range heights = GetHeights(volume);
  if (const double half = volume.GetSpacing()[2] / 2;
      sample.heights && isTilted &&
      ((*sample.heights)[0] < heights[0] - half || (*sample.heights)[1] > heights[1] + half))
  {
    // Nor can it tell how thick a uniform layer is. With the default volume's depth, a part agrees with that.
    DefaultVolume usual(trajectory, { trajectory, {}, {} }, { 2 * half, 2 * half, 2 * half });
    usual.size[2] = std::min<std::size_t>(usual.size[2], std::lround(std::ceil(field.radius / 4 / half)));
    usual.Enclose(sample);
    const double reach = static_cast<double>(usual.size[2] - 1) * half;
    heights = Unite(heights, { usual.height - reach, usual.height + reach });
  }

  Range crossed{ HUGE_VAL, -HUGE_VAL };
  double farthest = 0;
  double steepest = 0;
  for (const Ray & ray : rays)
  {
    crossed = Unite(crossed, ray.GetHeightsWithin(radius));
    const double rise = std::max(std::abs(heights[0] - ray.height), std::abs(heights[1] - ray.height));
    farthest = std::fmax(farthest, std::hypot(ray.distance, rise / ray.slope));
    steepest = std::max(steepest, ray.slope);
  }
  if (isTilted)
    radius = std::min(radius, farthest);
  else if (sample.heights)
  {
    // A shadow within the outer slices' own reach does not show that the sample goes on, unless the detector ends
    // there.
    const double pixel = trajectory.pixelSize[1] / trajectory.GetMagnification();
    const double margin = std::max(sample.resolution - pixel, 0.0) + 2 * steepest * radius;
    Range seen{ HUGE_VAL, -HUGE_VAL };
    for (const Ray & ray : GetOuterRays(matrices, detector))
      seen = Unite(seen, { ray.height, ray.height });
    for (const std::size_t end : { 0, 1 })
    {
      const double side = end == 0 ? -1 : 1;
      const double reach = side * (*sample.heights)[end] + margin;
      if (reach >= std::min(side * heights[end] + 0.75 * volume.GetSpacing()[2], side * seen[end] - 0.1 * pixel))
        heights[end] = side * std::max(side * heights[end], std::min(side * crossed[end], reach + pixel));
    }
  }

  const bool isDeeper = heights != GetHeights(volume);
  // Rays that cross the slices leave the volume's sides on their way through a deeper sample.
  const bool widens = isWider || (isDeeper && isTilted && sample.isWiderThanField);
  // No sample touches the source, and no projector can follow it there.
  const auto isClearOfSource = [&](const ViewMatrix & matrix) {
    const double own = GetRange(matrix, 2, grid).first;
    return GetRange(matrix, 2, whole).first >= std::min(own, 0.25);
  };
  for (;; radius *= 0.9)
  {
    // A turned grid's axes are not those of the sample's box.
    const bool growsAll = isTurned && (widens || isDeeper);
    whole = Enclose(volume, radius, heights, { widens || growsAll, widens || growsAll, isDeeper || growsAll }, 0.001);
    if (radius < 0.05 * field.radius || std::ranges::all_of(ofVoxels, isClearOfSource))
      break;
  }
  // A coarse grid is less exact, so a small problem does without. But only its start spreads a sample evenly over what
  // few views see.
  constexpr double fewUpdates = 1e7;
  ChooseCell(grid, sample.isWiderThanField ? 0 : fewUpdates / static_cast<double>(matrices.size()), padding);
  continued = whole;
  if (!isTilted)
  {
    const Region around = Enclose(volume, radius, heights, { false, false, isDeeper }, 0.999);
    continued.SetIndex(2, around.GetIndex(2));
    continued.SetSize(2, around.GetSize(2));
  }
}

void SolverDomain::ChooseCell(const Region & volume, double fewVoxels, std::optional<std::size_t> padding)
{
  const auto count = [](const Region & region) {
    return static_cast<double>(region.GetSize(0)) * static_cast<double>(region.GetSize(1) * region.GetSize(2));
  };
  // Level rays stay in their slices, which a coarser z would mix up.
  for (std::size_t side = 2;; ++side)
  {
    cell = { { side, side, isTilted ? side : 1 } };
    padded = volume;
    padded.PadByRadius(itk::Size<3>{ { 4 * side, 4 * side, 2 * side } });
    padded.Crop(whole);
    if (count(whole) / count(Region(cell)) <= std::max(count(padded) / 4, 1e5))
      break;
  }
  if (!padding)
  {
    padded = count(whole) < std::max(1.5 * count(padded), fewVoxels) ? whole : padded;
    return;
  }
  for (unsigned int axis = 0; axis < 2; ++axis)
  {
    const long first = volume.GetIndex(axis) - static_cast<long>(*padding);
    padded.SetIndex(axis, first);
    padded.SetSize(axis, volume.GetSize(axis) + 2 * *padding);
    const long end = std::max(whole.GetUpperIndex()[axis], padded.GetUpperIndex()[axis]) + 1;
    whole.SetIndex(axis, std::min(whole.GetIndex(axis), first));
    whole.SetSize(axis, end - whole.GetIndex(axis));
  }
}

} // namespace lamino
