#include "laminoPoseFit.h"

#include "laminoArithmetic.h"
#include "laminoStatistics.h"

#include <vnl/algo/vnl_symmetric_eigensystem.h>

namespace lamino
{
namespace
{

using Vector = vnl_vector<double>;
using Matrix = vnl_matrix<double>;

/** Runs of points whose misfits are nearly independent, so that their scatter tells the noise. */
constexpr unsigned int Blocks = 32;

/** A row for each pose, and a column for each block. */
Matrix SumMisfits(const Consistency & consistency,
                  const std::vector<AxisPose> & poses,
                  const Consistency::Points & points)
{
  const auto squares = consistency.Measure(poses, points, points.size());
  Matrix sums(poses.size(), Blocks, 0);
  for (std::size_t index = 0; index < squares.size(); ++index)
    sums(index / points.size(), index % points.size() * Blocks / points.size()) += squares[index].slope;
  return sums;
}

/** A change of each parameter that moves the points' shadows by about a third of a pixel. */
AxisPose ChooseSteps(const Consistency & consistency, const AxisPose & pose)
{
  constexpr double shift = 0.35;
  const double reach = consistency.GetReach(pose);
  const double lever = std::hypot(reach, static_cast<double>(consistency.GetLevel().size[1]) / 2 * std::cos(pose[1]));
  return { shift * consistency.GetLevel().scale[0], std::min(3 * shift / reach / std::cos(pose[1]), Radians(3)),
           1.5 * shift / lever };
}

/** The misfit around a pose, in units of a step along each free parameter. */
struct Parabola
{
  Parabola(const Consistency & consistency,
           const Consistency::Points & points,
           const AxisPose & pose,
           const std::vector<AxisPose> & steps)
    : slopes(steps.size(), Blocks)
    , curvature(steps.size(), steps.size())
  {
    std::vector<AxisPose> poses{ pose };
    const auto add = [&](const AxisPose & from, const AxisPose & step, double sign) {
      poses.push_back({ from[0] + sign * step[0], from[1] + sign * step[1], from[2] + sign * step[2] });
    };
    for (const AxisPose & step : steps)
      for (const double sign : { 1, -1 })
        add(pose, step, sign);
    for (std::size_t first = 0; first < steps.size(); ++first)
      for (std::size_t second = 0; second < first; ++second)
        add(AxisPose(poses[1 + 2 * first]), steps[second], 1);

    const Matrix sums = SumMisfits(consistency, poses, points);
    const auto rise = [&](std::size_t index) { return sums.get_row(index).sum() - sums.get_row(0).sum(); };
    for (std::size_t first = 0, corner = 1 + 2 * steps.size(); first < steps.size(); ++first)
    {
      slopes.set_row(first, (sums.get_row(1 + 2 * first) - sums.get_row(2 + 2 * first)) / 2);
      curvature(first, first) = rise(1 + 2 * first) + rise(2 + 2 * first);
      for (std::size_t second = 0; second < first; ++second)
        curvature(first, second) = curvature(second, first) =
          rise(corner++) - rise(1 + 2 * first) - rise(1 + 2 * second);
    }
  }

  /** The inverse of the curvature, as if it bent upwards in every direction. */
  Matrix Invert(bool & hasMinimum) const
  {
    vnl_symmetric_eigensystem<double> system(curvature);
    hasMinimum = system.get_eigenvalue(0) > 0;
    for (unsigned int index = 0; index < curvature.rows(); ++index)
      system.D(index, index) = 1 / std::max(std::abs(system.get_eigenvalue(index)), 1e-100);
    return system.recompose();
  }

  /** A row for each parameter, and a column for each block. */
  Matrix slopes;
  Matrix curvature;
};

void MeasureSignificance(const Consistency & consistency, const Consistency::Points & points, PoseFit & fit)
{
  std::vector<AxisPose> poses(3, fit.pose);
  poses[1][0] -= 2 * consistency.GetLevel().scale[0];
  poses[2][0] += 2 * consistency.GetLevel().scale[0];
  const Matrix sums = SumMisfits(consistency, poses, points);
  const Vector best = sums.get_row(0) + 1e-60;
  const Vector aside = (sums.get_row(1) + sums.get_row(2)) / 2 + 1e-60;
  const double gain = std::log(aside.sum() / best.sum());
  // How much each block moves the logarithm of that ratio.
  const double deviation = (best / best.sum() - aside / aside.sum()).two_norm();
  fit.significance = gain / std::max(deviation, 1e-3);
  // After the smoothing, noise is independent every five pixels.
  fit.significanceInOneRow = gain * std::sqrt(consistency.GetReach(fit.pose) / 5) / 2;
}

} // namespace

std::optional<AxisPose> SearchCenter(const Consistency & consistency, const AxisPose & guess, double range)
{
  constexpr std::size_t count = 1024;
  const double step = consistency.GetLevel().scale[0] / 2;
  std::vector<AxisPose> poses;
  Consistency::Points points;
  for (long offset = -std::lround(range / step); offset <= std::lround(range / step); ++offset)
    if (const AxisPose pose{ guess[0] + static_cast<double>(offset) * step, guess[1], guess[2] };
        consistency.GetReach(pose) >= 2)
    {
      poses.push_back(pose);
      const auto own = consistency.DrawPoints(pose, count, false);
      points.insert(points.end(), own.begin(), own.end());
    }
  if (poses.empty())
    return std::nullopt;

  const auto squares = consistency.Measure(poses, points, count);
  std::vector<Vector> sums(poses.size(), Vector(2, 0));
  double mostDetail = 0;
  for (std::size_t index = 0; index < squares.size(); ++index)
  {
    sums[index / count][0] += squares[index].slope;
    mostDetail = std::max(mostDetail, sums[index / count][1] += squares[index].curvature);
  }
  // The floor keeps empty space from fitting perfectly.
  std::vector<double> scores;
  scores.reserve(sums.size());
  for (const Vector & sum : sums)
    scores.push_back(std::log((sum[0] + 0.01 * mostDetail + 1e-60) / (sum[1] + 0.01 * mostDetail + 1e-60)));
  const double usual = FindMedian(scores);
  // A small field fits by chance more often.
  for (std::size_t index = 0; index < poses.size(); ++index)
    scores[index] = (scores[index] - usual) * std::sqrt(consistency.GetReach(poses[index]));
  return poses[std::ranges::min_element(scores) - scores.begin()];
}

PoseFit FitPose(const Consistency & consistency,
                const AxisPose & start,
                const std::array<bool, 3> & isFree,
                std::size_t count)
{
  constexpr int maxIterations = 8;
  constexpr double maxMove = 2;
  PoseFit fit{ start, {}, 0, 0 };
  if (consistency.GetReach(start) < 2)
    return fit;
  const auto points = consistency.DrawPoints(start, count, true);
  const AxisPose sizes = ChooseSteps(consistency, start);
  std::vector<std::size_t> parameters;
  std::vector<AxisPose> steps;
  for (std::size_t parameter = 0; parameter < 3; ++parameter)
    if (isFree[parameter])
    {
      parameters.push_back(parameter);
      steps.emplace_back()[parameter] = sizes[parameter];
    }
  // The roll turns about the points' own row, where it is independent of the centre.
  for (std::size_t index = 0; index < points.size() && isFree[2]; ++index)
    steps.back()[0] +=
      sizes[2] * points[index].s[2] * consistency.GetLevel().scale[0] / static_cast<double>(points.size());

  for (int iteration = 0; iteration < maxIterations; ++iteration)
  {
    const Parabola parabola(consistency, points, fit.pose, steps);
    if (!parabola.curvature.is_finite())
      return fit;
    bool hasMinimum = false;
    Matrix moves = -parabola.Invert(hasMinimum) * parabola.slopes;
    const Vector move = moves * Vector(Blocks, 1);
    for (const std::size_t parameter : parameters)
    {
      Vector byBlock(Blocks, 0);
      for (std::size_t index = 0; index < steps.size(); ++index)
      {
        fit.pose[parameter] += steps[index][parameter] * std::clamp(move[index], -maxMove, maxMove);
        byBlock += steps[index][parameter] * moves.get_row(index);
      }
      // Aliasing moves all blocks alike, by about a hundredth of a pixel.
      fit.uncertainty[parameter] =
        hasMinimum && move.inf_norm() < maxMove ? std::hypot(byBlock.two_norm(), 0.02 * sizes[parameter]) : HUGE_VAL;
    }
    if (std::abs(fit.pose[1]) > Radians(89) || std::abs(fit.pose[1] - start[1]) > Radians(15))
      return fit;
    if (move.inf_norm() < 0.25)
      break;
  }
  MeasureSignificance(consistency, points, fit);
  return fit;
}

} // namespace lamino
