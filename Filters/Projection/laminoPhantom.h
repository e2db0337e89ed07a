#pragma once

#include <array>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** A solid of uniform attenuation. Where solids overlap, their attenuations add up. */
struct Shape
{
  enum class Kind
  {
    Ball,
    /** Aligned with the axes. */
    Box,
    /** Round, along z. */
    Cylinder
  };

  static Shape Ball(const std::array<double, 3> & center, double radius, double attenuation);
  static Shape Box(const std::array<double, 3> & center, const std::array<double, 3> & halfSize, double attenuation);
  static Shape Cylinder(const std::array<double, 3> & center, double radius, double halfHeight, double attenuation);

  /** The length inside the solid of the line through `point` along the unit vector `direction`. */
  double GetChord(const std::array<double, 3> & point, const std::array<double, 3> & direction) const;

  Kind kind;
  std::array<double, 3> center;
  /** Half the size of the bounding box. */
  std::array<double, 3> halfSize;
  double attenuation;
};

using Phantom = std::vector<Shape>;

/** Balls that do not touch, in a flat disc that a detector `width` wide sees whole. */
Phantom MakeBallsPhantom(double width, std::size_t count = 40, unsigned int seed = 1);

/** A circuit board of that size: a substrate with three layers of traces, vias, and a chip on solder balls. */
Phantom MakeBoardPhantom(double width);

} // namespace lamino
#pragma GCC visibility pop
