#include "laminoReference.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lamino::testing
{

Setup MakeSetup(const Image::SizeType & size, double tilt, double roll)
{
  Setup setup{ tilt, roll, (static_cast<double>(size[0]) - 1) / 2, (static_cast<double>(size[1]) - 1) / 2, {} };
  for (std::size_t view = 0; view < size[2]; ++view)
    setup.angles.push_back(360.0 * static_cast<double>(view) / static_cast<double>(size[2]));
  return setup;
}

std::array<double, 2> Project(const Setup & setup, double angle, const Point & point)
{
  const double phi = angle * std::numbers::pi / 180;
  const double tilt = setup.tilt * std::numbers::pi / 180;
  const double roll = setup.roll * std::numbers::pi / 180;
  const auto [x, y, z] = point;
  const double a = x * std::cos(phi) - y * std::sin(phi);
  const double t = x * std::sin(phi) + y * std::cos(phi);
  const double b = -t * std::sin(tilt) + z * std::cos(tilt);
  const double w = t * std::cos(tilt) + z * std::sin(tilt);
  const double m = setup.sourceToAxis > 0 ? setup.sourceToDetector / (setup.sourceToAxis - w) : 1;
  return { setup.center + m * (a * std::cos(roll) - b * std::sin(roll)),
           setup.centerRow + m * (a * std::sin(roll) + b * std::cos(roll)) };
}

double GetSquaredDistance(const Setup & setup, double angle, const Point & point, double u, double v)
{
  const auto seen = Project(setup, angle, point);
  if (setup.sourceToAxis == 0)
    return std::pow(seen[0] - u, 2) + std::pow(seen[1] - v, 2);
  const double phi = angle * std::numbers::pi / 180;
  const double depth =
    setup.sourceToAxis -
    (point[0] * std::sin(phi) + point[1] * std::cos(phi)) * std::cos(setup.tilt * std::numbers::pi / 180) -
    point[2] * std::sin(setup.tilt * std::numbers::pi / 180);
  const auto toRay = [&](double column, double row) {
    return itk::Vector<double, 3>(
      std::array{ column - setup.center, row - setup.centerRow, setup.sourceToDetector }.data());
  };
  return itk::CrossProduct(toRay(seen[0], seen[1]) * (depth / setup.sourceToDetector), toRay(u, v)).GetSquaredNorm() /
         toRay(u, v).GetSquaredNorm();
}

Stack::Stack(const Image & image)
  : size(image.GetBufferedRegion().GetSize())
  , values(image.GetBufferPointer(), image.GetBufferPointer() + image.GetBufferedRegion().GetNumberOfPixels())
{}

double Stack::At(long u, long v, std::size_t view) const
{
  const bool inside = u >= 0 && v >= 0 && u < static_cast<long>(size[0]) && v < static_cast<long>(size[1]);
  return inside ? values[(view * size[1] + v) * size[0] + u] : 0;
}

double Backproject(const Setup & setup,
                   const std::function<double(long, long, std::size_t)> & pixel,
                   const Point & point)
{
  double sum = 0;
  for (std::size_t view = 0; view < setup.angles.size(); ++view)
  {
    const auto still = Project(setup, setup.angles[view], point);
    const auto shift = setup.shifts.empty() ? std::array<double, 2>{} : setup.shifts[view];
    const double u = still[0] + shift[0];
    const double v = still[1] + shift[1];
    for (const double row : { std::floor(v), std::floor(v) + 1 })
      for (const double column : { std::floor(u), std::floor(u) + 1 })
        sum +=
          (1 - std::abs(u - column)) * (1 - std::abs(v - row)) * pixel(std::lround(column), std::lround(row), view);
  }
  return sum;
}

double Backproject(const Setup & setup, const Stack & views, const Point & point)
{
  return Backproject(setup, [&](long u, long v, std::size_t view) { return views.At(u, v, view); }, point);
}

Stack FilterRows(const Stack & views)
{
  const auto width = static_cast<long>(views.size[0]);
  long length = 1;
  while (length < 2 * width)
    length *= 2;
  const long left = (length - width) / 2;
  std::vector<double> taps(length);
  for (long index = 0; index < length; ++index)
  {
    const long lag = std::min(index, length - index);
    taps[index] = lag % 2 == 1 ? -1 / std::pow(std::numbers::pi * static_cast<double>(lag), 2) : 0;
  }
  taps[0] = 0.25;

  Stack filtered = views;
  for (std::size_t start = 0; start < views.values.size(); start += width)
    for (long u = 0; u < width; ++u)
    {
      double sum = 0;
      for (long index = 0; index < length; ++index)
        sum += taps[(u + left - index) & (length - 1)] * views.values[start + std::clamp(index - left, 0L, width - 1)];
      filtered.values[start + u] = sum;
    }
  return filtered;
}

} // namespace lamino::testing
