#include "laminoPartnerWeights.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoViewBatches.h"

namespace lamino
{
namespace
{

constexpr std::size_t WindowSteps = 4096;

/** From 0 to 1. */
double ToTurns(double angle)
{
  return angle / (2 * Pi) - std::floor(angle / (2 * Pi));
}

} // namespace

PartnerWeights::PartnerWeights(std::vector<double> viewAngles, const AngularCoverage & turn, double axisTilt)
  : angles(std::move(viewAngles))
  , tilt(axisTilt)
  , window(WindowSteps)
{
  // A slow rise keeps the filter short, and lets the views sample it well.
  const double taper = std::max(Radians(20), 5 * turn.usualStep);
  for (std::size_t step = 0; step < WindowSteps; ++step)
  {
    const double angle = 2 * Pi * (static_cast<double>(step) + 0.5) / WindowSteps;
    double distance = taper;
    for (const auto & [start, end] : turn.wedges)
      distance = std::min(distance, std::abs(std::remainder(angle - (start + end) / 2, 2 * Pi)) - (end - start) / 2);
    window[step] = distance > 0 ? static_cast<float>(std::pow(std::sin(Pi / 2 * distance / taper), 2)) : 0;
  }
}

double PartnerWeights::GetMissingShare() const
{
  constexpr int directions = 256;
  std::size_t missing = 0;
  for (int direction = 0; direction < directions; ++direction)
  {
    const double onDetector = Pi * (direction + 0.5) / directions;
    const double apart = Pi + 2 * std::atan2(std::sin(onDetector) * std::sin(tilt), std::cos(onDetector));
    const auto steps = static_cast<std::size_t>(ToTurns(apart) * WindowSteps);
    for (std::size_t step = 0; step < WindowSteps; ++step)
      missing += window[step] == 0 && window[(step + steps) % WindowSteps] == 0 ? 1 : 0;
  }
  return static_cast<double>(missing) / directions / WindowSteps;
}

std::function<void(const Buffer &, const FFTShape &, std::size_t)> PartnerWeights::Prepare(
  const Device::Pointer & device, const ProjectionImage & views, double roll) const
{
  const auto requested = TakeRequestedViews<double>(angles, views);
  std::vector<float> turns(requested.size());
  std::ranges::transform(requested, turns.begin(), ToTurns);

  return [=, sinTilt = std::sin(tilt), spacing = views.GetSpacing(), turnTable = UploadTable(device, turns),
          windowTable = UploadTable(device, window)](const Buffer & pairs, const FFTShape & shape, std::size_t view) {
    const double rowsPerColumn =
      spacing[0] * static_cast<double>(shape.width) / (spacing[1] * static_cast<double>(shape.height));
    const auto toVector = [&](double perColumn, double perRow) {
      return cl_float2{ { static_cast<float>(perColumn), static_cast<float>(perRow * rowsPerColumn) } };
    };
    Kernel(device, ProgramSource::Library("Ramp.cl"), "weigh_by_partners")
      .RunShaped({ shape.width, shape.height / 2 + 1, shape.count }, GetDefaultWorkGroupShape(1), pairs,
                 cl_int2{ { ToInt(shape.width), ToInt(shape.height) } }, toVector(std::cos(roll), std::sin(roll)),
                 toVector(-std::sin(roll) * sinTilt, std::cos(roll) * sinTilt), turnTable, ToInt(view),
                 ToInt(turns.size()), windowTable, ToInt(WindowSteps));
  };
}

} // namespace lamino
