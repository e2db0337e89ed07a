#pragma once

#include "laminoFilteredBackprojectionImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

enum class SweepParameter
{
  Center,
  Tilt,
  Roll,
  /** The physical z of the slice's middle, and the slice's rotation about that, as in MakeVolumeGrid(). */
  Height,
  RotateX,
  RotateY
};

/** Even steps of one parameter: columns of the stack for the centre, the volume's unit for the height, and else
 * radians. */
struct SweepRange
{
  double GetValue(std::size_t index) const { return first + step * static_cast<double>(index); }

  /** A copy of `geometry` with the parameter at that value. */
  Geometry::Pointer Apply(const Geometry & geometry, std::size_t index) const;

  /** The same for the grid of one slice. */
  VolumeImage::Pointer Apply(const itk::ImageBase<3> & slice, std::size_t index) const;
  bool IsOfAngles() const { return parameter != SweepParameter::Center && parameter != SweepParameter::Height; }

  SweepParameter parameter = SweepParameter::Center;
  double first = 0;
  double step = 1;
  std::size_t count = 0;
};

/** Reconstructs one slice for each value of a parameter, from one pass over the views.
 *
 * Slice k of the output is what its base class gives for the volume grid's middle slice, with the parameter
 * at value k. */
class SweepImageFilter : public FilteredBackprojectionImageFilter
{
public:
  laminoObjectMacro(SweepImageFilter, FilteredBackprojectionImageFilter);

  laminoSetMacro(Range, SweepRange);
  const SweepRange & GetRange() const { return m_Range; }

  /** The sharpness of each slice, as docs/alignment.md defines it. NaN for those that have not been made yet. */
  const std::vector<double> & GetScores() const { return m_Scores; }

protected:
  SweepImageFilter() = default;

  void GenerateOutputInformation() override;
  void GenerateData() override;

private:
  Trajectory Vary(std::size_t index) const;
  /** The least and greatest distance from the axis of the voxels that count for a score. */
  std::array<double, 2> ChooseScoredRing() const;
  void Score(const Buffer & slices);

  SweepRange m_Range;
  std::vector<double> m_Scores;
  itk::ModifiedTimeType m_ScoresTime = 0;
};

} // namespace lamino
#pragma GCC visibility pop
