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
                        const ProgressCallback & progress)
{
  views.SetDevice(device);
  views.ObserveOwnPass([progress](double /*fraction*/) {
    if (progress)
      progress(0);
  });
  const auto hint = axis.center ? std::nullopt : views.GetCenterHint();
  const double middle = views.GetStoredMiddle(0);
  const auto search = [&](const std::optional<double> & start) {
    const auto guess = views.MakeGeometry(axis.GetTilt(views.GetScanOptions().beam), axis.roll, start.value_or(0),
                                          axis.centerRow.value_or(views.GetStoredMiddle(1)));
    if (!start)
      guess->SetCenter(std::nullopt);
    const bool expectsOffsetAxis =
      views.StatesHalfAcquisition() || std::abs(start.value_or(middle) - middle) > middle / 2;
    return GeometryEstimator{ device, axis.align, [&] { return views.FindBlankViews(); }, progress, expectsOffsetAxis }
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
  found.center = { views.ToStoredColumn(found.center.value),
                   views.ToStoredColumn(*found.center.uncertainty) - views.ToStoredColumn(0) };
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
  if (!beam.vectors.empty() && (tilt.value_or(0) != 0 || roll != 0 || align))
    Fail("`vectors` state the whole geometry, and take no tilt, roll or alignment.");
  return tilt.value_or(0);
}

Alignment AlignScan(CorrectedScan & views,
                    const AxisOptions & axis,
                    const Device::Pointer & device,
                    const ProgressCallback & progress)
{

  ScanOptions whole = views.GetScanOptions();
  if (!whole.rows && !whole.columns && whole.viewStep == 1)
    return AlignAsChosen(views, axis, device, progress);
  try
  {
    if (const Alignment found = AlignAsChosen(views, axis, device, progress); *found.center.uncertainty < 0.2)
      return found;
  }
  catch (const Undecided &)
  {}
  whole.rows = whole.columns = std::nullopt;
  whole.viewStep = 1;
  CorrectedScan all(whole, views.GetCorrectionOptions());
  return AlignAsChosen(all, axis, device, progress);
}

std::vector<std::string> ListDoubts(const Alignment & found, const AxisOptions & axis)
{
  std::vector<std::string> doubts;

  if (axis.align && !found.tilt.uncertainty && axis.tilt.value_or(0) != 0)
    doubts.emplace_back("The views cannot decide the tilt, which stays as given.");
  return doubts;
}

} // namespace lamino
