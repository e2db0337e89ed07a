#include "laminoShiftPeak.h"

#include <itkIndexRange.h>
#include <vnl/algo/vnl_symmetric_eigensystem.h>

namespace lamino::mosaic
{
namespace
{

using Index = itk::Index<3>;
using Range = itk::ImageRegionIndexRange<3>;

/** In standard deviations of chance: how far a peak must stand above 0, and above any other peak. */
constexpr double LeastSignificance = 5.5;
constexpr double LeastLead = 3;
/** Artefacts do not average out as noise does. They may cost a peak this share of its height, and move it this far. */
constexpr double HeightError = 0.2;
constexpr double PlaceError = 0.03;

Vector ToVector(const Index & index)
{
  return { static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2]) };
}

Region Surround(const Index & middle, const itk::Size<3> & reach)
{
  Region region(middle, itk::Size<3>::Filled(1));
  region.PadByRadius(reach);
  return region;
}

/** With what a parabola gains between the voxels, or else a grid's pitch would favour some of its peaks. */
double FindHeight(const ShiftMap & map, const Index & at)
{
  const double middle = map.GetCorrelation(at);
  double height = middle;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    itk::Offset<3> step{};
    step[axis] = 1;
    const double before = middle - map.GetCorrelation(at - step);
    const double after = middle - map.GetCorrelation(at + step);
    if (before >= 0 && after > 0)
      height += (before - after) * (before - after) / (8 * (before + after));
  }
  return height;
}

/** The slope and the negative curvature of the logarithm, which is a parabola for a Gaussian peak. */
std::pair<Vector, Matrix> Differentiate(const ShiftMap & map, const Index & peak, const itk::Size<3> & near)
{
  const auto get = [&](const Index & at) { return std::log(std::max(map.GetCorrelation(at), 1e-3)); };
  // Under noise the correlation also rises with any shift that brings more of a layer into the block.
  const double noiseToSignal = 1 / std::max(map.GetCorrelation(peak), 0.3) - 1;
  const auto getFair = [&](const Index & at) { return get(at) - noiseToSignal * std::log(map.GetVariance(at)); };
  Vector slope;
  Matrix curvature;
  for (unsigned int row = 0; row < 3; ++row)
    for (unsigned int column = 0; column < 3; ++column)
    {
      itk::Offset<3> a{};
      itk::Offset<3> b{};
      a[row] = static_cast<long>(near[row]);
      b[column] = static_cast<long>(near[column]);
      slope[row] = (getFair(peak + a) - getFair(peak - a)) / 2;
      curvature(row, column) = row == column
                                 ? 2 * get(peak) - get(peak + a) - get(peak - a)
                                 : (get(peak + a - b) + get(peak - a + b) - get(peak + a + b) - get(peak - a - b)) / 4;
    }
  return { slope, curvature };
}

/** Projects onto the directions in which no rival lies. */
Matrix ExcludeRivals(const std::vector<Index> & rivals, const Vector & peak)
{
  Matrix spread(0.0);
  for (const Index & rival : rivals)
    spread += outer_product(ToVector(rival) - peak, ToVector(rival) - peak) / static_cast<double>(rivals.size());
  const vnl_symmetric_eigensystem<double> axes(spread.as_matrix());
  Matrix projector(0.0);
  for (int axis = 0; axis < 3; ++axis)
    if (const Vector direction = axes.get_eigenvector(axis); std::ranges::all_of(
          rivals, [&](const Index & rival) { return std::abs(dot_product(ToVector(rival) - peak, direction)) < 2; }))
      projector += outer_product(direction, direction);
  return projector;
}

} // namespace

Peak FindPeak(const ShiftMap & map, const itk::Size<3> & reach)
{
  const itk::Size<3> near{ { 1, 1, std::min<std::size_t>(reach[2], 1) } };
  const auto isAnyNeighbour = [&](const Index & at, const auto & test) {
    const Range around(Surround(at, near));
    return std::ranges::any_of(around, [&](const Index & next) { return test(map.GetCorrelation(next)); });
  };
  const auto isUnknown = [](double correlation) { return std::isnan(correlation); };
  Index peak{};
  double best = 0;
  for (const Index & at : Range(Surround({}, reach)))
    if (map.GetCorrelation(at) > best && !isAnyNeighbour(at, isUnknown))
      best = map.GetCorrelation(peak = at);
  // Fisher's transform gives chance the same spread at any correlation.
  best = std::min(best, 0.99);
  const double score = std::atanh(best);
  const double chance = 1 / std::sqrt(map.CountSamples(peak));
  if (!(score > LeastSignificance * chance))
    return { best };

  // Rivals fit nearly as well: the ridge of parallel traces, or the other peaks of a grid.
  const double ridge = std::tanh((1 - HeightError) * score);
  const double summit = std::min(ridge, std::tanh(score - LeastLead * chance));
  std::vector<Index> rivals;
  for (const Index & at : Range(Surround({}, reach)))
    if (const double height = FindHeight(map, at);
        height > summit && (ToVector(at) - ToVector(peak)).two_norm() > 3 &&
        (height > ridge || !isAnyNeighbour(at, [&](double other) { return other > map.GetCorrelation(at); })))
      rivals.push_back(at);
  // A ridge's direction is uncertain, so it is measured where it passes the given position.
  const Matrix along = Matrix().set_identity() - ExcludeRivals(rivals, ToVector(peak));
  const auto rate = [&](const Index & at) {
    return map.GetCorrelation(at) - 0.02 * best * (along * ToVector(at)).two_norm();
  };
  for (Index & rival : rivals)
    if (rate(rival) > rate(peak) && !isAnyNeighbour(rival, isUnknown))
      std::swap(rival, peak);

  const auto [slope, curvature] = Differentiate(map, peak, near);
  const double noise = chance * std::sqrt(1 - best * best) / best;
  const double artefacts = (rivals.empty() ? 1 : 2) * PlaceError;
  std::vector<TileShift> shifts;
  Vector place = ToVector(peak);
  // The second pass sees the rivals from the refined peak.
  for (int pass = 0; pass < 2; ++pass)
  {
    const Matrix projector = ExcludeRivals(rivals, place);
    const vnl_symmetric_eigensystem<double> axes((projector * curvature * projector).as_matrix());
    shifts.clear();
    place = ToVector(peak);
    for (int axis = 0; axis < 3; ++axis)
      if (const double sharpness = axes.get_eigenvalue(axis); sharpness > 1e-3 && noise < 0.5 * std::sqrt(sharpness))
      {
        const Vector direction = axes.get_eigenvector(axis);
        const double step = dot_product(slope, direction) / sharpness;
        // The true peak lies past the reach.
        if (std::abs(step) > 1)
          return { best };
        place += step * direction;
        shifts.push_back(
          { direction, dot_product(place, direction), std::hypot(noise / std::sqrt(sharpness), artefacts) });
      }
  }
  return { best, shifts };
}

} // namespace lamino::mosaic
