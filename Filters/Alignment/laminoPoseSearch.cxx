#include "laminoPoseSearch.h"

namespace lamino
{

std::optional<PoseFit> PoseSearch::Run(const std::function<Consistency(const ViewLevel &)> & prepare,
                                       const AxisPose & start,
                                       const std::array<bool, 3> & isFree,
                                       const Demand & demand) const
{
  std::optional<PoseFit> best;
  std::vector<double> doubtful;
  for (auto level = levels.rbegin(); level != levels.rend(); ++level)
  {
    progress(static_cast<double>(level - levels.rbegin()) / static_cast<double>(levels.size()));
    const Consistency consistency = prepare(*level);
    // A sample with only fine detail shows nothing at the coarsest levels.
    const auto pose = best ? best->pose : SearchCenter(consistency, start, range);
    if (!pose)
      continue;
    const std::size_t points = std::min<std::size_t>(level->size[0] * 32, 8192) / (isFree[2] ? 1 : 2);
    const PoseFit fit = FitPose(consistency, *pose, isFree, std::max<std::size_t>(points, 1024));
    if (!(fit.significance >= demand.significance && fit.significanceInOneRow >= demand.inOneRow) ||
        !std::isfinite(fit.uncertainty[0]))
      continue;
    // Stripes that drift can fit by chance, but not at one place in two levels.
    const auto agrees = [&](double center) { return std::abs(center - fit.pose[0]) < 0.3 * level->scale[0]; };
    if (!best && levels.size() > 1 && fit.significanceInOneRow < demand.beyondDoubt &&
        std::ranges::none_of(doubtful, agrees))
      doubtful.push_back(fit.pose[0]);
    // A coarse level hides errors that its own scatter does not show.
    else if (!best || fit.uncertainty[0] < 1.5 * best->uncertainty[0] + 0.02 * level->scale[0])
      best = fit;
  }
  return best;
}

} // namespace lamino
