#include "laminoPhantom.h"

#include "laminoArithmetic.h"
#include "laminoError.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace lamino
{
namespace
{

using Vector = std::array<double, 3>;

/** The part of a line that is inside every constraint applied so far. */
class Segment
{
public:
  /** Keeps the points whose first `axes` coordinates are within `radius` of zero. */
  void KeepInRadius(const Vector & point, const Vector & direction, std::size_t axes, double radius)
  {
    double a = 0;
    double b = 0;
    double c = -radius * radius;
    for (std::size_t axis = 0; axis < axes; ++axis)
    {
      a += direction[axis] * direction[axis];
      b += direction[axis] * point[axis];
      c += point[axis] * point[axis];
    }
    const double reach = std::sqrt(std::max(b * b - a * c, 0.0));
    Keep((-b - reach) / a, (-b + reach) / a);
  }

  void KeepInSlab(double position, double direction, double halfWidth)
  {
    if (direction != 0)
      Keep(-position / direction - halfWidth / std::abs(direction),
           -position / direction + halfWidth / std::abs(direction));
    else if (std::abs(position) > halfWidth)
      Keep(0, 0);
  }

  double GetLength() const { return std::max(m_Exit - m_Entry, 0.0); }

private:
  void Keep(double entry, double exit)
  {
    m_Entry = std::max(m_Entry, entry);
    m_Exit = std::min(m_Exit, exit);
  }

  double m_Entry = -HUGE_VAL;
  double m_Exit = HUGE_VAL;
};

/** The standard's distributions differ between libraries, and phantoms should not. */
double Draw(std::mt19937 & random, double low, double high)
{
  return low + (high - low) * std::ldexp(static_cast<double>(random()), -32);
}

} // namespace

Shape Shape::Ball(const Vector & center, double radius, double attenuation)
{
  return { Kind::Ball, center, { radius, radius, radius }, attenuation };
}

Shape Shape::Box(const Vector & center, const Vector & halfSize, double attenuation)
{
  return { Kind::Box, center, halfSize, attenuation };
}

Shape Shape::Cylinder(const Vector & center, double radius, double halfHeight, double attenuation)
{
  return { Kind::Cylinder, center, { radius, radius, halfHeight }, attenuation };
}

double Shape::GetChord(const Vector & point, const Vector & direction) const
{
  const Vector relative{ point[0] - center[0], point[1] - center[1], point[2] - center[2] };
  const std::size_t roundAxes = kind == Kind::Ball ? 3 : (kind == Kind::Cylinder ? 2 : 0);
  Segment segment;
  if (roundAxes != 0)
    segment.KeepInRadius(relative, direction, roundAxes, halfSize[0]);
  for (std::size_t axis = roundAxes; axis < 3; ++axis)
    segment.KeepInSlab(relative[axis], direction[axis], halfSize[axis]);
  return segment.GetLength();
}

Phantom MakeBallsPhantom(double width, std::size_t count, unsigned int seed)
{
  constexpr std::size_t maxCount = 150;
  if (count > maxCount || !(width > 0))
    Fail("The balls phantom needs a positive width, and holds at most " + std::to_string(maxCount) + " balls.");
  std::mt19937 random(seed);
  Phantom balls;
  while (balls.size() < count)
  {
    const double distance = 0.36 * width * std::sqrt(Draw(random, 0, 1));
    const double angle = Draw(random, 0, 2 * Pi);
    const Vector center{ distance * std::cos(angle), distance * std::sin(angle), Draw(random, -0.025, 0.025) * width };
    const double radius = Draw(random, 0.012, 0.035) * width;
    const auto touches = [&](const Shape & other) {
      return std::hypot(center[0] - other.center[0], center[1] - other.center[1], center[2] - other.center[2]) <
             1.1 * (radius + other.halfSize[0]);
    };
    if (std::ranges::none_of(balls, touches))
      balls.push_back(Shape::Ball(center, radius, Draw(random, 2, 5) / width));
  }
  return balls;
}

Phantom MakeBoardPhantom(double width)
{
  // Laid out for a width of 1.
  constexpr double copper = 7;
  constexpr double layerDistance = 0.026;
  constexpr double pitch = 0.05;
  constexpr int lanes = 5;
  Phantom board{ Shape::Box({ 0, 0, 0 }, { 0.3, 0.3, 0.032 }, 0.5),
                 Shape::Box({ 0, 0, 0.066 }, { 0.13, 0.13, 0.01 }, 1.5) };
  std::mt19937 random(2);
  for (int layer = -1; layer <= 1; ++layer)
    for (int lane = -lanes; lane <= lanes; ++lane)
    {
      // The middle layer runs along x and the outer ones along y. Each lane has two traces that end in pads and vias.
      const double across = pitch * (lane + (layer == 1 ? 0.5 : 0));
      const double z = layer * layerDistance;
      const auto place = [&](double along, double side, double height) {
        return layer == 0 ? Vector{ along, side, height } : Vector{ side, along, height };
      };
      for (const double sign : { -1.0, 1.0 })
      {
        const double start = sign * Draw(random, 0.02, 0.1);
        const double end = sign * Draw(random, 0.16, 0.27);
        board.push_back(Shape::Box(place((start + end) / 2, across, z),
                                   place(std::abs(end - start) / 2 - 0.012, 0.006, 0.005), copper));
        board.push_back(Shape::Cylinder(place(start, across, z), 0.013, 0.005, copper));
        board.push_back(Shape::Cylinder(place(end, across, layer == 0 ? 0 : z), layer == 0 ? 0.011 : 0.013,
                                        layer == 0 ? 0.031 : 0.005, copper));
      }
    }
  for (int row = -2; row <= 2; ++row)
    for (int column = -2; column <= 2; ++column)
      board.push_back(Shape::Ball({ pitch * column, pitch * row, 0.044 }, 0.012, 10));

  for (Shape & shape : board)
  {
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      shape.center[axis] *= width;
      shape.halfSize[axis] *= width;
    }
    shape.attenuation /= width;
  }
  return board;
}

} // namespace lamino
