#include "laminoStageMotion.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoScanContents.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

using Mount = SampleStage::Mount;

/** In pixels: what may be the noise of an encoder, and what blurs too much to be left out. */
constexpr double Noise = 0.1;
constexpr double MaxError = 0.5;

/** In millimetres. Few detectors have finer pixels. */
constexpr double FinestPixel = 5e-4;

/** Of the values that are known. */
double FindMean(const std::vector<double> & values)
{
  double sum = 0;
  double count = 0;
  for (const double value : values)
    if (!std::isnan(value))
    {
      sum += value;
      ++count;
    }
  return sum / count;
}

Shift Project(const ViewMatrix & matrix, const itk::Vector<double, 3> & point)
{
  return { itk::Vector<double, 3>(matrix[0].data()) * point, itk::Vector<double, 3>(matrix[1].data()) * point };
}

double MeasureSpan(const std::vector<Shift> & shifts, std::size_t axis)
{
  const auto [least, most] = std::minmax_element(
    shifts.begin(), shifts.end(), [axis](const Shift & one, const Shift & other) { return one[axis] < other[axis]; });
  return shifts.empty() ? 0 : (*most)[axis] - (*least)[axis];
}

} // namespace

StageMotion::StageMotion(const Scan & scan, const std::vector<double> & angles)
  : m_Size(scan.GetStoredSize())
  , m_Spacing(scan.GetSpacing())
  , m_HasPixelSize(scan.GetPixelSize().has_value())
{
  const ScanOptions & options = scan.GetOptions();
  m_Orbit.angles = angles;
  m_Orbit.cone = scan.GetCone();
  m_Orbit.detectorPitch = options.beam.detectorPitch;
  m_Orbit.detectorYaw = options.beam.detectorYaw;
  m_Pixel = (m_HasPixelSize ? std::min(m_Spacing[0], m_Spacing[1]) : FinestPixel) / m_Orbit.GetMagnification();
  const SampleStage & stage = scan.GetContents().instrument.stage;
  // Geometry names what is wrong with a cone.
  if (!options.beam.vectors.empty() || !(m_Pixel > 0 && std::isfinite(m_Pixel)))
    return;
  m_ToVolume = MatchTurns(stage.turns, options.angles.reverse);
  if (std::ranges::any_of(stage.motors, [&](const Motor & motor) { return FindDoubt(motor).empty(); }))
    m_Position.emplace(Displacement{});
  for (const Motor & motor : stage.motors)
  {
    AddPosition(motor);
    const double travel = MeasureTravel(motor);
    if (const std::string doubt = FindDoubt(motor); !doubt.empty())
      Object(travel,
             fmt::format("{} says that the sample moves during the scan{}, but {}.", motor.dataset,
                         m_HasPixelSize && std::isfinite(travel) ? fmt::format(", by {:.3g} pixels", travel) : "",
                         doubt));
    else if (travel > Noise)
      AddMotion(motor);
  }
  if (m_Motion.empty())
    return;
  VerifyIsShift();
  m_Notes.push_back(fmt::format("The sample moves by up to {:.3g} pixels, as stated by {}. These translations are "
                                "applied, unless `ignore` names them.",
                                m_LongestTravel, m_MovingDatasets));
}

std::optional<itk::Matrix<double, 3, 3>> StageMotion::MatchTurns(const std::vector<double> & turns,
                                                                 bool areReversed) const
{
  const std::vector<double> & angles = m_Orbit.angles;
  for (const double sense : { 1.0, -1.0 })
  {
    // Angles of the other sense mirror the volume, unless they were reversed because the file is wrong.
    bool matches = turns.size() == angles.size() && (sense > 0 || !areReversed);
    const double start = matches ? sense * turns[0] - angles[0] : 0;
    for (std::size_t view = 0; view < turns.size() && matches; ++view)
      matches = std::abs(std::remainder(sense * turns[view] - angles[view] - start, 2 * Pi)) < Radians(1);
    if (matches)
    {
      const std::array terms{
        std::cos(start), -sense * std::sin(start), 0.0, std::sin(start), sense * std::cos(start), 0.0, 0.0, 0.0, 1.0
      };
      return itk::Matrix<double, 3, 3>(vnl_matrix_fixed<double, 3, 3>(terms.data()));
    }
  }
  return std::nullopt;
}

std::string StageMotion::FindDoubt(const Motor & motor) const
{
  if (!motor.doubt.empty())
    return motor.doubt;
  if (!m_HasPixelSize)
    return "following it needs the `pixel-size`";
  if (motor.mount == Mount::OnTop && !m_ToVolume)
    return "it sits on a rotation that the angles do not follow";
  const auto isFinite = [](double value) { return std::isfinite(value); };
  if (MeasureTravel(motor) > Noise && !std::ranges::all_of(motor.values, isFinite))
    return "some views have no value";
  return {};
}

/** In pixels. */
double StageMotion::MeasureTravel(const Motor & motor) const
{
  // Parallel rays do not show a motion along them.
  const bool hidesDepth = motor.doubt.empty() && motor.mount != Mount::OnTop && !m_Orbit.cone;
  return motor.travel * (hidesDepth ? std::hypot(motor.direction[0], motor.direction[2]) : 1) / m_Pixel +
         motor.swing * static_cast<double>(std::max(m_Size[0], m_Size[1])) / 2;
}

void StageMotion::AddPosition(const Motor & motor)
{
  const double mean = FindMean(motor.values);
  if (!m_Position || mean == 0)
    return;
  const Vector place = Vector(motor.direction.data()) * mean;
  // Below the rotation, a level translation carries the axis along. On top of it, it chooses a part of the sample.
  const bool isOpen = motor.mount == Mount::Unstated && std::hypot(place[0], place[1]) > MaxError * m_Pixel;
  if (isOpen || !std::isfinite(mean) || !FindDoubt(motor).empty())
    m_Position.reset();
  else if (motor.mount == Mount::OnTop)
    m_Position->turning += *m_ToVolume * place;
  else
    m_Position->fixed += place;
}

void StageMotion::AddMotion(const Motor & motor)
{
  const double mean = FindMean(motor.values);
  m_Motion.resize(motor.values.size());
  for (std::size_t view = 0; view < m_Motion.size(); ++view)
    if (const Vector step = Vector(motor.direction.data()) * (motor.values[view] - mean); motor.mount == Mount::OnTop)
      m_Motion[view].turning += *m_ToVolume * step;
    else
      m_Motion[view].fixed += step;
  m_MovingDatasets += (m_MovingDatasets.empty() ? "" : " and ") + motor.dataset;
  m_LongestTravel = std::max(m_LongestTravel, MeasureTravel(motor));
}

void StageMotion::VerifyIsShift()
{
  if (m_Size[1] == 1)
    Object(MeasureSpan(MakeShifts(0, 0), 1),
           fmt::format("By {}, the sample moves out of the plane of the detector's only row.", m_MovingDatasets));
  if (!m_Orbit.cone)
    return;
  double farthest = 0;
  for (const auto & [fixed, turning] : m_Motion)
    farthest = std::max(farthest, fixed.GetNorm() + turning.GetNorm());
  // A cone magnifies the near side of the sample more than its middle, and so moves its picture further.
  const double radius =
    std::max(static_cast<double>(m_Size[0]) * m_Spacing[0], static_cast<double>(m_Size[1]) * m_Spacing[1]) / 2;
  const double error = farthest / m_Pixel * radius / m_Orbit.cone->sourceToDetector;
  Object(error, fmt::format("By {}, the sample moves so far in the cone that shifts of the views misplace the edge of "
                            "the field by {:.2g} pixels.",
                            m_MovingDatasets, error));
}

/** To what misplaces the sample by so many pixels. */
void StageMotion::Object(double pixels, const std::string & complaint)
{
  if (pixels > MaxError)
    Fail(complaint + " Give `vectors`, or `ignore` translations if the stage only kept it in place.");
  if (pixels > Noise)
    m_Warnings.push_back(complaint + " That blurs the volume a little.");
}

void StageMotion::VerifyStill() const
{
  if (m_LongestTravel > MaxError)
    Fail(fmt::format("By {}, the sample moves during the scan, which angles alone do not describe. Take the geometry "
                     "from a CorrectedScan, or `ignore` translations if the stage only kept it in place.",
                     m_MovingDatasets));
}

std::vector<Shift> StageMotion::MakeShifts(double tilt, double roll) const
{
  Orbit orbit = m_Orbit;
  orbit.roll = roll;
  // Without tilt and at an angle of 0, the volume's axes are the laboratory's.
  const ViewMatrix laboratory = orbit.MapPoints(0, m_Spacing);
  orbit.tilt = tilt;
  std::vector<Shift> shifts;
  for (std::size_t view = 0; view < m_Motion.size(); ++view)
  {
    const Shift fixed = Project(laboratory, m_Motion[view].fixed);
    const Shift turning = Project(orbit.MapPoints(orbit.angles[view], m_Spacing), m_Motion[view].turning);
    shifts.push_back({ fixed[0] + turning[0], m_Size[1] > 1 ? fixed[1] + turning[1] : 0 });
  }
  return shifts;
}

std::string StageMotion::JudgeClimb(double tilt) const
{
  const double rows = MeasureSpan(MakeShifts(tilt, 0), 1);
  const double share = rows / static_cast<double>(m_Size[1]);
  if (rows < 2 || share < 0.1)
    return {};
  const std::string climb =
    fmt::format("By {}, the sample moves across {:.0f} of the {} rows", m_MovingDatasets, rows, m_Size[1]);
  if (share > 0.5)
    Fail(climb + ", but filtered backprojection needs each slice in every view. Give an iterative `algorithm`.");
  return climb + ". What leaves the detector in some views comes out wrong, unless the `algorithm` is iterative.";
}

std::optional<std::array<double, 3>> StageMotion::LocateOrigin(double tilt,
                                                               double roll,
                                                               const std::array<double, 2> & center) const
{
  if (!m_Position)
    return std::nullopt;
  const auto fromMiddle = [&](unsigned int axis) {
    return (center[axis] - static_cast<double>(m_Size[axis] - 1) / 2) * m_Spacing[axis] / m_Orbit.GetMagnification();
  };
  // The origin is the point of the axis that lies at this b in the laboratory.
  const double level = fromMiddle(1) * std::cos(roll) - fromMiddle(0) * std::sin(roll);
  Vector origin = -m_Position->turning;
  origin[2] += (level - m_Position->fixed[2]) / std::cos(tilt);
  const auto round = [](double length) { return std::round(length * 1e9) / 1e9 + 0; };
  return std::array{ round(origin[0]), round(origin[1]), round(origin[2]) };
}

} // namespace lamino
