#include "laminoScanAlignment.h"

#include "laminoArithmetic.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

/** To whole parts of a unit. The uncertainty is at least one of them. */
void Round(Estimate & estimate, double unit, double parts)
{
  if (estimate.uncertainty)
    estimate = { std::round(estimate.value / unit * parts) / parts * unit + 0,
                 std::ceil(*estimate.uncertainty / unit * parts) / parts * unit };
}

Alignment AlignAsChosen(CorrectedScan & views,
                        const AxisOptions & axis,
                        const Device::Pointer & device,
                        const ProgressCallback & progress,
                        bool findsCenter)
{
  views.SetDevice(device);
  views.ObserveOwnPass([progress](double /*fraction*/) {
    if (progress)
      progress(0);
  });
  const auto hint = axis.center || !findsCenter ? std::nullopt : views.GetCenterHint();
  const double middle = views.GetStoredMiddle(0);
  const auto search = [&](const std::optional<double> & start) {
    const auto guess = views.MakeGeometry(axis.GetTilt(views.GetScanOptions().beam), axis.roll, start.value_or(middle),
                                          axis.centerRow.value_or(views.GetStoredMiddle(1)));
    if (!start && findsCenter)
      guess->SetCenter(std::nullopt);
    const bool expectsOffsetAxis =
      views.StatesHalfAcquisition() || std::abs(start.value_or(middle) - middle) > middle / 2;
    return GeometryEstimator{ device,      axis.align,        [&] { return views.FindBlankViews(); },
                              progress,    expectsOffsetAxis, findsCenter,
                              axis.motion, axis.level }
      .Run(views.GetOutput(), *guess);
  };
  Alignment found;
  try
  {
    found = search(hint ? hint : axis.center);
  }
  catch (const Undecided & error)
  {
    if (!hint)
      throw;
    // Motors that were never calibrated give hints that are far off.
    try
    {
      found = search(std::nullopt);
    }
    catch (const Undecided &)
    {
      throw Undecided(fmt::format("{} The file expects it near column {:g}.", error.GetDescription(), *hint));
    }
  }
  found.center.value = views.ToStoredColumn(found.center.value);
  if (found.center.uncertainty)
    *found.center.uncertainty *= views.GetBinning(0);
  found.jitter *= views.GetBinning(0);
  found.drift *= views.GetBinning(0);
  for (unsigned int side = 0; side < 2; ++side)
  {
    for (Shift & shift : found.shifts)
      shift[side] = std::round(shift[side] * views.GetBinning(side) * 1000) / 1000 + 0;
    if (auto & uncertainty = found.shiftUncertainty[side])
      *uncertainty = std::ceil(*uncertainty * views.GetBinning(side) * 1000) / 1000;
  }
  if (auto & plane = found.plane)
  {
    for (double * length : { &plane->height, &plane->thickness })
      *length = std::round(*length / views.GetScan().GetPixelSize().value_or(1) * 100) / 100 + 0;
    Round(plane->rotateX, Radians(1), 1000);
    Round(plane->rotateY, Radians(1), 1000);
  }
  Round(found.center, 1, 100);
  Round(found.tilt, Radians(1), 1000);
  Round(found.roll, Radians(1), 1000);
  return found;
}

} // namespace

double AxisOptions::GetTilt(const BeamOptions & beam) const
{
  if (beam.vectors.empty() && !tilt)
    Fail("`tilt` is required. Tomography has a tilt of 0.");
  if (!beam.vectors.empty() &&
      (tilt.value_or(0) != 0 || roll != 0 || align || beam.detectorPitch != 0 || beam.detectorYaw != 0))
    Fail("`vectors` state the whole geometry, and take no tilt, roll, pitch, yaw or alignment.");
  return tilt.value_or(0);
}

Alignment AlignScan(CorrectedScan & views,
                    const AxisOptions & axis,
                    const Device::Pointer & device,
                    const ProgressCallback & progress,
                    bool findsCenter)
{
  ScanOptions whole = views.GetScanOptions();
  const bool needsAll = axis.motion || axis.level;
  if (!whole.rows && (needsAll || !whole.columns) && whole.viewStep == 1)
    return AlignAsChosen(views, axis, device, progress, findsCenter);
  try
  {
    // More of the scan does not help where the views disagree.
    if (!needsAll)
      if (Alignment found = AlignAsChosen(views, axis, device, progress, findsCenter);
          found.center.uncertainty < 0.2 || found.jitter + found.drift > 0)
        return found;
  }
  catch (const Undecided &)
  {}
  whole.rows = whole.columns = std::nullopt;
  whole.viewStep = 1;
  CorrectedScan all(whole, views.GetCorrectionOptions());
  return AlignAsChosen(all, axis, device, progress, findsCenter);
}

std::vector<std::string> ListDoubts(const Alignment & found, const AxisOptions & axis)
{
  std::vector<std::string> doubts = found.doubts;
  if (found.drift > 0)
    doubts.push_back(
      fmt::format("The views disagree by about {:.2g} pixels, far beyond their noise. {} Flats that no longer fit the "
                  "views do the same.",
                  found.drift,
                  found.roll.uncertainty
                    ? "If the sample drifted, give `motion`."
                    : "Give `align` if the tilt or the roll may be wrong, and `motion` if the sample drifted."));
  if (found.jitter > 0)
    doubts.push_back(fmt::format("The views jump about by {:.2g} pixels or more, far beyond their noise, which blurs "
                                 "the volume. Give `motion` to find their shifts.",
                                 found.jitter));

  if (axis.align && !found.tilt.uncertainty && axis.tilt.value_or(0) != 0)
    doubts.emplace_back("The views cannot decide the tilt, which stays as given.");
  return doubts;
}

} // namespace lamino
