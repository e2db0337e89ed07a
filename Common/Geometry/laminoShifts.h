#pragma once

#include "laminoStatistics.h"
#include "laminoTrajectory.h"

namespace lamino
{

/** The du (axis 0) or dv (1) of each view. */
inline vnl_vector<double> GetAlong(std::size_t axis, const std::vector<Shift> & shifts)
{
  vnl_vector<double> values(shifts.size());
  std::ranges::transform(shifts, values.begin(), [&](const Shift & shift) { return shift[axis]; });
  return values;
}

/** Of du and dv, to 0.001. */
inline Shift GetRms(const std::vector<Shift> & shifts)
{
  return { std::round(GetAlong(0, shifts).rms() * 1000) / 1000, std::round(GetAlong(1, shifts).rms() * 1000) / 1000 };
}

inline void AddAlong(std::size_t axis, const vnl_vector<double> & values, std::vector<Shift> & shifts)
{
  for (std::size_t view = 0; view < shifts.size(); ++view)
    shifts[view][axis] += values[view];
}

/** `shifts` and `factor` times `more`. Either may be empty. */
inline std::vector<Shift> SumShifts(std::vector<Shift> shifts, const std::vector<Shift> & more, double factor = 1)
{
  shifts.resize(std::max(shifts.size(), more.size()));
  for (std::size_t axis = 0; axis < 2 && !more.empty(); ++axis)
    AddAlong(axis, GetAlong(axis, more) * factor, shifts);
  return shifts;
}

inline std::vector<double> ToList(const vnl_vector<double> & values)
{
  return { values.begin(), values.end() };
}

/** The standard deviation of white noise on a course that is smooth otherwise. */
inline double MeasureNoise(const vnl_vector<double> & course)
{
  const vnl_vector<double> steps =
    (course.extract(course.size() - 1, 1) - course.extract(course.size() - 1)).apply(std::abs);
  return SigmaPerMedianDeviation * FindMedian(ToList(steps)) / std::sqrt(2);
}

} // namespace lamino
