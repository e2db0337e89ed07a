#pragma once

#include "laminoViewLevel.h"

namespace lamino
{

/** How sharp each square of a volume's slices is, from height to height. Lengths are in slices, from the middle. */
class FocusMap
{
public:
  /** A plane's rise along x and y. */
  using Slopes = std::array<double, 2>;

  struct Fit
  {
    Slopes slopes;
    /** One standard deviation of each, from the scatter between the squares. */
    Slopes uncertainty;
    /** By how many standard deviations the squares agree with each other. */
    double significance;
  };

  /** Backprojects the views' second derivative into the voxels of `cells`, which are as many along x as along y, and
   * are the squares. */
  FocusMap(const ViewLevel & level, const Trajectory & trajectory, const VolumeImage & cells);

  /** The best of all slopes up to `steepest`. Empty unless it stands out from the others. */
  std::optional<Slopes> Search(double steepest) const;
  /** Newton's method on the agreement between the squares. */
  Fit Refine(Slopes slopes) const;
  /** The lowest and highest parallel plane with detail in focus, where they cross the middle. */
  std::array<double, 2> FindLayers(const Slopes & slopes) const;

private:
  struct Square
  {
    double x;
    double y;
    /** Its sharpness less the blur of other heights, in quarters of a slice. */
    std::vector<float> profile;
  };

  /** At each slice, lifted by `lift` and the plane. */
  vnl_vector<double> Sample(const Square & square, const Slopes & slopes, double lift = 0) const;
  vnl_vector<double> SumSquares(const Slopes & slopes, double lift = 0) const;

  std::size_t m_Slices;
  double m_Radius;
  std::vector<Square> m_Squares;
};

} // namespace lamino
