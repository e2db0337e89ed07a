#pragma once

#include "laminoViewLevel.h"

namespace lamino
{

/** A geometry's centre, in columns of the original stack, and its tilt and roll in radians. */
using AxisPose = std::array<double, 3>;

/** Measures how far views are from agreeing with a pose.
 *
 * The rays through a point over a full turn form a cone, and a view's slope along its rows is the derivative round that
 * cone. So under the right pose the slopes add up to zero at every point that all views see, whatever lies outside the
 * field of view. That holds in a cone beam too. In a parallel one at tilt 0, two opposite views are enough. */
class Consistency
{
public:
  /** x, y and z cos(tilt), in columns of the level. So a trial of another tilt keeps them on the same rows. */
  using Points = std::vector<cl_float4>;

  /** The squared sums of slopes, which are the misfit, and of curvatures, which show where the sample has detail. */
  struct Squares
  {
    float slope;
    float curvature;
  };

  /** What stays the same for all poses. */
  struct Setting
  {
    /** A yawed detector magnifies one side of a cone more than the other. */
    bool HasMirrorImages() const { return detectorYaw == 0 || sourceDistance == HUGE_VAL; }

    double centerRow;
    /** The tilt and roll stay at 0, and so rows near the edge are as good as any. */
    bool isTomography;
    /** From the source to the detector, in columns of the original stack. */
    double sourceDistance = HUGE_VAL;
    double detectorPitch = 0;
    double detectorYaw = 0;
    /** Columns of the level to keep clear of the left and right edge, which the smoothing bends. */
    double sideMargin = 3;
  };

  Consistency(const ViewLevel & level,
              const std::vector<double> & angles,
              const std::vector<double> & weights,
              const Setting & setting);

  void SetWeights(const std::vector<double> & angles, const std::vector<double> & weights);

  const ViewLevel & GetLevel() const { return m_Level; }

  /** How far from the axis all views see a point at best. Under 2 there is no room for any. */
  double GetReach(const AxisPose & pose) const;

  /** Points that all views see, drawn by the same random numbers for each pose, and in order round the axis. With
   * `favoursDetail` they gather at the heights where the sample is. */
  Points DrawPoints(const AxisPose & pose, std::size_t count, bool favoursDetail) const;

  /** For each pose, the squares at each of `count` points. The poses share those, or have their own one after another.
   */
  std::vector<Squares> Measure(const std::vector<AxisPose> & poses, const Points & points, std::size_t count) const;

private:
  /** What lies safely on the detector: a up to `radius`, and b within `height` of `middle`. */
  struct Field
  {
    double radius;
    double middle;
    double height;
  };

  Field GetField(const AxisPose & pose) const;
  Points Draw(const AxisPose & pose, std::size_t count, const std::vector<double> & layerWeights) const;

  ViewLevel m_Level;
  Buffer m_Turns;
  double m_CenterRow;
  /** Rows per length of a column. */
  double m_RowsPerColumn;
  /** 1 over the source's distance, in columns of the level. */
  double m_Nearness;
  Setting m_Setting;
};

} // namespace lamino
