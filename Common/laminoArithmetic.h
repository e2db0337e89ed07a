#pragma once

#include <cstddef>
#include <numbers>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

constexpr double Pi = std::numbers::pi;

constexpr double Radians(double degrees)
{
  return degrees * Pi / 180;
}

constexpr double Degrees(double radians)
{
  return radians * 180 / Pi;
}

constexpr std::size_t DivideRoundingUp(std::size_t value, std::size_t divisor)
{
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t RoundUp(std::size_t value, std::size_t multiple)
{
  return DivideRoundingUp(value, multiple) * multiple;
}

/** The size of each part when `total` is cut into the fewest near-equal parts of at most `limit`. */
constexpr std::size_t EvenPartSize(std::size_t total, std::size_t limit)
{
  return DivideRoundingUp(total, DivideRoundingUp(total, limit));
}

/** The first value, and every `step`th after it. */
template <typename T>
std::vector<T> TakeEvery(const std::vector<T> & values, std::size_t step)
{
  std::vector<T> taken;
  taken.reserve(DivideRoundingUp(values.size(), step));
  for (std::size_t index = 0; index < DivideRoundingUp(values.size(), step); ++index)
    taken.push_back(values[index * step]);
  return taken;
}

} // namespace lamino
#pragma GCC visibility pop
