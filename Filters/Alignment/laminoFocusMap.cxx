#include "laminoFocusMap.h"

#include "laminoBackprojector.h"
#include "laminoElementwise.h"
#include "laminoParallel.h"
#include "laminoSeenSpace.h"
#include "laminoStatistics.h"
#include "laminoTransfer.h"

#include <vnl/algo/vnl_symmetric_eigensystem.h>
#include <vnl/vnl_inverse.h>

namespace lamino
{

namespace
{

constexpr std::size_t Steps = 4;

/** The difference of a narrow and a wide Gaussian, at each step between the slices. */
std::vector<float> BandPass(const float * values, std::size_t count)
{
  constexpr long reach = 7;
  static const auto taps = [] {
    std::array<std::array<double, 2 * reach + 1>, Steps> all{};
    for (std::size_t step = 0; step < Steps; ++step)
      for (const auto & [sigma, sign] : { std::pair(0.8, 1), std::pair(2.0, -1) })
      {
        vnl_vector<double> gaussian(2 * reach + 1);
        for (long tap = 0; tap <= 2 * reach; ++tap)
          gaussian[tap] =
            std::exp(-std::pow((static_cast<double>(tap - reach) - static_cast<double>(step) / Steps) / sigma, 2) / 2);
        for (long tap = 0; tap <= 2 * reach; ++tap)
          all[step][tap] += sign * gaussian[tap] / gaussian.sum();
      }
    return all;
  }();

  std::vector<float> band(count * Steps);
  for (std::size_t at = 0; at < band.size(); ++at)
  {
    double sum = 0;
    for (long tap = 0; tap <= 2 * reach; ++tap)
      sum += taps[at % Steps][tap] *
             values[std::clamp<long>(static_cast<long>(at / Steps) + tap - reach, 0, static_cast<long>(count) - 1)];
    // The ends of the volume are the same for all squares, and would favour its own plane.
    band[at] =
      static_cast<float>(sum * std::min(static_cast<double>(std::min(at, band.size() - 1 - at)) / (4 * Steps), 1.0));
  }
  return band;
}

/** The views' second derivative along the orbit. Unlike the ramp, it fades out towards the missing cone, so that one
 * layer does not ring at the height of the next. */
Buffer FilterViews(const ViewLevel & level, const std::vector<ViewMatrix> & matrices)
{
  std::vector<cl_float4> weights;
  for (const ViewMatrix & matrix : matrices)
  {
    // The orbit's direction is the one along which the rays do not rise.
    const ViewMatrix centered = CenterOnOrigin(matrix);
    const auto along =
      vnl_vector_fixed<float, 2>(static_cast<float>(centered[1][2]), static_cast<float>(-centered[0][2])).normalize();
    weights.push_back({ { along[0] * along[0], along[0] * along[1] / 2, along[1] * along[1], 0 } });
  }
  const Device::Pointer & device = level.pixels.GetDevice();
  Buffer filtered(device, level.pixels.GetSize());
  Kernel(device, ProgramSource::Library("Sharpness.cl"), "differentiate_twice")
    .RunShaped({ level.size[0], level.size[1], level.size[2] }, { 64, 4, 1 }, level.Smooth(0.6).pixels,
               ToInts(level.size), UploadTable(device, weights), filtered);
  return filtered;
}

} // namespace

FocusMap::FocusMap(const ViewLevel & level, const Trajectory & trajectory, const VolumeImage & cells)
  : m_Slices(cells.GetLargestPossibleRegion().GetSize(2))
{
  const Device::Pointer & device = level.pixels.GetDevice();
  const Trajectory binned = level.Convert(trajectory);
  const std::size_t squares = cells.GetLargestPossibleRegion().GetSize(0);
  const double cellSide = cells.GetSpacing()[0] / cells.GetSpacing()[2];
  const auto side =
    static_cast<std::size_t>(std::max(std::lround(cells.GetSpacing()[0] / SeenSpace(binned).pixel[0]), 1L));
  const auto share = 1 / static_cast<double>(side);
  auto matrices = binned.MapVoxels(cells);
  for (ViewMatrix & matrix : matrices)
    matrix = Rebase(Coarsen(matrix, { share, share, 1 }, { 1, 1 }), { -1, -1, 0 }, {});

  const itk::ImageRegion<3> stack(itk::Size<3>{ { level.size[0], level.size[1], level.size[2] } });
  const itk::ImageRegion<3> voxels(itk::Size<3>{ { squares * side + 2, squares * side + 2, m_Slices } });
  const Buffer volume = MakeZeros(device, voxels.GetNumberOfPixels() * sizeof(float));
  Backprojector(device, matrices, voxels, { stack })
    .Add(FilterViews(level, binned.matrices), stack, volume, [](double /*fraction*/) {});
  const Buffer focus(device, squares * squares * m_Slices * sizeof(float));
  Kernel(device, ProgramSource::Library("Sharpness.cl"), "measure_focus")
    .RunShaped({ squares, squares, m_Slices }, { 8, 8, 1 }, volume, ToInt(squares), ToInt(side), focus);

  const auto profiles = DownloadTable<float>(focus);
  m_Radius = cellSide * static_cast<double>(squares) / 2;
  const auto locate = [&](std::size_t index) { return (static_cast<double>(index) + 0.5) * cellSide - m_Radius; };
  for (std::size_t index = 0; index < squares * squares; ++index)
    if (const double x = locate(index % squares), y = locate(index / squares); std::hypot(x, y) < m_Radius)
      m_Squares.push_back({ x, y, BandPass(&profiles[index * m_Slices], m_Slices) });
}

vnl_vector<double> FocusMap::Sample(const Square & square, const Slopes & slopes, double lift) const
{
  const double start = (lift + slopes[0] * square.x + slopes[1] * square.y) * Steps;
  const double fraction = start - std::floor(start);
  vnl_vector<double> values(m_Slices, 0);
  long at = std::lround(std::floor(start));
  for (std::size_t slice = 0; slice < m_Slices; ++slice, at += Steps)
    if (at >= 0 && at + 1 < static_cast<long>(square.profile.size()))
      values[slice] = square.profile[at] + fraction * (square.profile[at + 1] - square.profile[at]);
  return values;
}

vnl_vector<double> FocusMap::SumSquares(const Slopes & slopes, double lift) const
{
  vnl_vector<double> sum(m_Slices, 0);
  for (const Square & square : m_Squares)
    sum += Sample(square, slopes, lift);
  return sum;
}

std::optional<FocusMap::Slopes> FocusMap::Search(double steepest) const
{
  // A step lifts the rim by about a slice.
  const auto reach = static_cast<std::size_t>(std::ceil(steepest * m_Radius));
  const std::size_t side = 2 * reach + 1;
  const auto getSlopes = [&](std::size_t index) {
    const auto toSlope = [&](std::size_t place) {
      return (static_cast<double>(place) - static_cast<double>(reach)) / m_Radius;
    };
    return Slopes{ toSlope(index % side), toSlope(index / side) };
  };
  std::vector<double> scores(side * side);
  ParallelFor(scores.size(),
              [&](std::size_t index) { scores[index] = SumSquares(getSlopes(index)).squared_magnitude(); });

  const std::size_t best = std::ranges::max_element(scores) - scores.begin();
  const double usual = FindMedian(scores);
  return scores[best] > 2 * usual ? std::optional(getSlopes(best)) : std::nullopt;
}

FocusMap::Fit FocusMap::Refine(Slopes slopes) const
{
  Fit fit{ slopes, { HUGE_VAL, HUGE_VAL }, 0 };
  for (int iteration = 0; iteration < 12; ++iteration)
  {
    constexpr double half = 0.25;
    const auto all = SumSquares(fit.slopes);
    const auto allRises = (SumSquares(fit.slopes, half) - SumSquares(fit.slopes, -half)) / (2 * half);
    vnl_matrix_fixed<double, 3, 3> curvature(0.0);
    vnl_matrix<double> pulls(3, m_Squares.size());
    vnl_vector<double> agreements(m_Squares.size());
    for (std::size_t index = 0; index < m_Squares.size(); ++index)
    {
      const Square & square = m_Squares[index];
      const auto own = Sample(square, fit.slopes);
      const auto rises = (Sample(square, fit.slopes, half) - Sample(square, fit.slopes, -half)) / (2 * half);
      const vnl_vector_fixed<double, 3> place(square.x, square.y, 1);
      curvature += outer_product(place, place) * dot_product(rises, allRises - rises);
      pulls.set_column(index, (place * dot_product(rises, all - own)).data_block());
      agreements[index] = dot_product(own, all - own);
    }
    if (!(vnl_symmetric_eigensystem<double>(curvature.as_matrix()).get_eigenvalue(0) > 0))
      return { fit.slopes, { HUGE_VAL, HUGE_VAL }, 0 };

    const vnl_matrix<double> moves = vnl_inverse(curvature).as_matrix() * pulls;
    for (unsigned int axis = 0; axis < 2; ++axis)
    {
      fit.slopes[axis] += std::clamp(moves.get_row(axis).sum(), -1 / m_Radius, 1 / m_Radius);
      // Neighbouring squares share some of their detail.
      fit.uncertainty[axis] = 1.5 * moves.get_row(axis).two_norm();
    }
    fit.significance = agreements.sum() / (agreements - agreements.mean()).two_norm();
  }
  return fit;
}

std::array<double, 2> FocusMap::FindLayers(const Slopes & slopes) const
{
  std::vector<double> focus(m_Slices * Steps);
  for (std::size_t step = 0; step < Steps; ++step)
  {
    const auto sums = SumSquares(slopes, static_cast<double>(step) / Steps);
    for (std::size_t slice = 0; slice < m_Slices; ++slice)
      focus[slice * Steps + step] = sums[slice];
  }
  const double limit = 0.15 * std::ranges::max(focus);
  const auto findPeak = [&](auto outer, auto inner) {
    const auto start = std::find_if(outer, inner, [&](double value) { return value >= limit; });
    return static_cast<double>(std::is_sorted_until(start, inner) - 1 - outer) / Steps;
  };
  const double middle = static_cast<double>(m_Slices - 1) / 2;
  return { findPeak(focus.begin(), focus.end()) - middle,
           middle + static_cast<double>(Steps - 1) / Steps - findPeak(focus.rbegin(), focus.rend()) };
}

} // namespace lamino
