#pragma once

#include "laminoSampleStage.h"
#include "laminoScan.h"

namespace lamino
{

/** Turns the translations that a scan states into shifts of its views, and into its place in a mosaic. Both refer to
 * each motor's mean over all stored views. Angles are in radians. */
class StageMotion
{
public:
  /** `angles` are those of all stored views. Throws if the sample moves in a way that is unclear, or is no shift. */
  StageMotion(const Scan & scan, const std::vector<double> & angles);

  /** Throws if the views need their shifts. */
  void VerifyStill() const;

  /** In stored pixels, for all stored views. There are none if the sample stays in place. */
  std::vector<Shift> MakeShifts(double tilt, double roll) const;

  /** For filtered backprojection, which needs each slice in every view. Gives a warning if many are not, and throws if
   * most are not. */
  std::string JudgeClimb(double tilt) const;

  /** Where the volume's origin lies in the sample, in millimetres, if the file decides that. `center` is the stored
   * column and row of the origin. */
  std::optional<std::array<double, 3>> LocateOrigin(double tilt,
                                                    double roll,
                                                    const std::array<double, 2> & center) const;

  const std::vector<std::string> & GetNotes() const { return m_Notes; }
  const std::vector<std::string> & GetWarnings() const { return m_Warnings; }

private:
  using Motor = SampleStage::Motor;
  using Vector = itk::Vector<double, 3>;

  /** From the frame on top of the rotation to the volume's. Empty unless the angles follow that rotation. */
  std::optional<itk::Matrix<double, 3, 3>> MatchTurns(const std::vector<double> & turns, bool areReversed) const;
  std::string FindDoubt(const Motor & motor) const;
  double MeasureTravel(const Motor & motor) const;
  void AddPosition(const Motor & motor);
  void AddMotion(const Motor & motor);
  void VerifyIsShift();
  void Object(double pixels, const std::string & complaint);

  /** Its tilt and roll are not set. */
  Orbit m_Orbit;
  itk::Size<3> m_Size;
  std::array<double, 2> m_Spacing;
  bool m_HasPixelSize;
  /** The shorter side of a pixel at the sample, in millimetres. */
  double m_Pixel;
  std::optional<itk::Matrix<double, 3, 3>> m_ToVolume;

  /** A displacement in the laboratory, along a, w and b, and one along the volume's axes. */
  struct Displacement
  {
    Vector fixed{ 0.0 };
    Vector turning{ 0.0 };
  };

  std::optional<Displacement> m_Position;
  /** From that position, in each view, or none. */
  std::vector<Displacement> m_Motion;
  std::string m_MovingDatasets;
  double m_LongestTravel = 0;
  std::vector<std::string> m_Notes;
  std::vector<std::string> m_Warnings;
};

} // namespace lamino
