// A float64 reference for the formulas of docs/geometry.md. It shares no code with the library.
#pragma once

#include <itkImage.h>

#include <array>
#include <functional>
#include <vector>

namespace lamino::testing
{

using Image = itk::Image<float, 3>;
using Point = std::array<double, 3>;

/** Angles in degrees. */
struct Setup
{
  double tilt = 0;
  double roll = 0;
  double center = 0;
  double centerRow = 0;
  std::vector<double> angles;
  /** 0 is a parallel beam. */
  double sourceToAxis = 0;
  double sourceToDetector = 0;
  /** One for each view, or none. Only Backproject() applies them. */
  std::vector<std::array<double, 2>> shifts = {};
};

/** Even steps over a full turn about the middle of a detector of `size` (columns, rows, views). */
Setup MakeSetup(const Image::SizeType & size, double tilt, double roll = 0);

/** The column and row on which a point falls, for pixels of size 1. */
std::array<double, 2> Project(const Setup & setup, double angle, const Point & point);

/** From a point to the ray of a pixel. */
double GetSquaredDistance(const Setup & setup, double angle, const Point & point, double u, double v);

/** A stack in double, for pixel indices that start at 0. */
struct Stack
{
  explicit Stack(const Image & image);

  /** Zero off the detector. */
  double At(long u, long v, std::size_t view) const;

  Image::SizeType size;
  std::vector<double> values;
};

/** The sum over the views of the bilinear samples of `pixel(u, v, view)` at a point. */
double Backproject(const Setup & setup,
                   const std::function<double(long, long, std::size_t)> & pixel,
                   const Point & point);

double Backproject(const Setup & setup, const Stack & views, const Point & point);

/** The band-limited ramp along rows, as a direct circular convolution of the edge-padded rows. */
Stack FilterRows(const Stack & views);

} // namespace lamino::testing
