#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace lamino
{

/** The value that `fraction` of the others lie below. `values` is not empty, and holds no NaN. */
template <typename T>
T FindQuantile(std::vector<T> values, double fraction)
{
  const auto rank = values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

template <typename T>
T FindMedian(std::vector<T> values)
{
  return FindQuantile(std::move(values), 0.5);
}

/** The standard deviation of a normal distribution, per median absolute deviation. */
constexpr double SigmaPerMedianDeviation = 1.4826;

} // namespace lamino
