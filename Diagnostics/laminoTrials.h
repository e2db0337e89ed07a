// Runs of the filters whose results are known, for the self-test and the tuner.
#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"
#include "laminoSolverOptions.h"
#include "laminoStopwatch.h"

namespace lamino
{

/** A filter with its inputs on the device, and what it should give. */
struct Trial
{
  using Image = itk::Image<float, 3>;

  /** The output at scattered pixels of `checked`, and what they should be. */
  std::pair<std::vector<double>, std::vector<double>> Sample() const;

  DeviceImageFilter<Image>::Pointer filter;
  /** From the host, in double. */
  std::function<double(const itk::Index<3> &)> expected;
  std::vector<itk::ProcessObject::Pointer> sources = {};
  /** By default all of the output. */
  std::optional<itk::ImageRegion<3>> checked = {};
};

/** Relative, in the L2 norm. */
double MeasureError(const std::vector<double> & actual, const std::vector<double> & expected);

/** The least wall-clock seconds of some runs, each until `device` is idle. `prepare` is not timed. */
inline double TimeRuns(
  const Device & device, int runs, const std::function<void()> & run, const std::function<void()> & prepare = [] {})
{
  double best = HUGE_VAL;
  for (int index = 0; index < runs; ++index)
  {
    prepare();
    device.Finish();
    const Stopwatch watch;
    run();
    device.Finish();
    best = std::min(best, watch.GetSeconds());
  }
  return best;
}

template <typename TFilter>
double TimeFilter(TFilter & filter, int runs)
{
  return TimeRuns(
    *filter.GetDevice(), runs, [&] { filter.UpdateOnDevice(); }, [&] { filter.GetOutput()->ReleaseData(); });
}

/** Makes trials on one device. */
struct TrialMaker
{
  Trial Backprojection(double roll, bool isCone) const;
  Trial FanBackprojection() const;
  Trial Projection(double tilt) const;
  Trial PlaneProjection() const;
  Trial Solver(Algorithm algorithm, std::size_t iterations, double tilt, double roll, bool isCone) const;
  Trial FlatField() const;
  Trial Ramp() const;
  Trial Paganin() const;
  Trial Rings() const;
  Trial Zingers() const;
  Trial Binning() const;
  Trial Median(long radius) const;
  Trial Convolution(long radius) const;

  Device::Pointer device;
  /** Of the image, the stack or the volume. */
  itk::Size<3> size;
  /** Of a volume. */
  std::size_t views;
};

/** A full turn in even steps, in radians. */
Geometry::Pointer MakeFullTurn(std::size_t views, double tilt, double roll = 0);

} // namespace lamino
