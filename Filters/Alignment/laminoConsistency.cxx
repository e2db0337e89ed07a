#include "laminoConsistency.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoTransfer.h"

#include <random>

namespace lamino
{
namespace
{

// In pixels of the level. The smoothing lets views that are a few pixels apart add up like an integral.
constexpr double Sigma = 1.2;
constexpr float DifferenceReach = 1.5F;
constexpr double RowMargin = 3;

constexpr std::size_t Layers = 32;

/** Trial in Alignment.cl. */
using Trial = std::array<std::array<float, 4>, 4>;

} // namespace

Consistency::Consistency(const ViewLevel & level,
                         const std::vector<double> & angles,
                         const std::vector<double> & weights,
                         const Setting & setting)
  : m_Level(level.Smooth(Sigma))
  , m_CenterRow(level.ToOwnIndex(1, setting.centerRow))
  , m_RowsPerColumn(level.aspect * level.scale[0] / level.scale[1])
  , m_Nearness(level.scale[0] / setting.sourceDistance)
  , m_Setting(setting)
{
  SetWeights(angles, weights);
}

void Consistency::SetWeights(const std::vector<double> & angles, const std::vector<double> & weights)
{
  std::vector<cl_float4> turns;
  turns.reserve(angles.size());
  for (std::size_t view = 0; view < angles.size(); ++view)
    turns.push_back({ { static_cast<float>(std::cos(angles[view])), static_cast<float>(std::sin(angles[view])),
                        static_cast<float>(weights[view]), 0 } });
  m_Turns = UploadTable(m_Level.pixels.GetDevice(), turns);
}

Consistency::Field Consistency::GetField(const AxisPose & pose) const
{
  const auto lastColumn = static_cast<double>(m_Level.size[0] - 1);
  const double halfRows = static_cast<double>(m_Level.size[1] - 1) / 2;
  const double cosRoll = std::abs(std::cos(pose[2]));
  const double sinRoll = std::abs(std::sin(pose[2]));
  const double middle = (halfRows - m_CenterRow) / m_RowsPerColumn / std::cos(pose[2]);
  const double axis = m_Level.ToOwnIndex(0, pose[0]) - middle * std::sin(pose[2]);
  const double across =
    (std::min(axis, lastColumn - axis) - m_Setting.sideMargin - DifferenceReach) * std::cos(m_Setting.detectorYaw);
  const double down =
    (halfRows - (m_Setting.isTomography ? 0 : RowMargin)) / m_RowsPerColumn * std::cos(m_Setting.detectorPitch);
  // A turned rectangle that fits. Either side gives up at most half for the other.
  const double radius =
    std::min(across * cosRoll - std::min(down * sinRoll, across / 2), sinRoll > 0 ? down / sinRoll / 2 : HUGE_VAL);
  return { radius, middle * std::cos(m_Setting.detectorPitch),
           std::min((down - radius * sinRoll) / cosRoll,
                    sinRoll > 0 ? (across - radius * cosRoll) / sinRoll : HUGE_VAL) };
}

double Consistency::GetReach(const AxisPose & pose) const
{
  const Field field = GetField(pose);
  return field.height < 0 ? 0 : std::fmin(field.radius, field.height / std::abs(std::sin(pose[1])));
}

Consistency::Points Consistency::Draw(const AxisPose & pose,
                                      std::size_t count,
                                      const std::vector<double> & layerWeights) const
{
  const Field field = GetField(pose);
  const bool isPair = m_Level.size[2] == 2;
  std::mt19937 random(count);
  std::uniform_real_distribution<double> unit;
  std::discrete_distribution<int> drawLayer(layerWeights.begin(), layerWeights.end());
  Points points(count);
  for (std::size_t index = 0; index < count; ++index)
  {
    const int layer = drawLayer(random);
    const double height = field.height * (2 * (layer + unit(random)) / Layers - 1);
    const double reach = std::fmin(field.radius, (field.height - std::abs(height)) / std::abs(std::sin(pose[1])));
    const double progress = (static_cast<double>(index) + 0.5) / static_cast<double>(count);
    // Opposite views see the same all along a ray, and on both sides of the axis.
    const double distance = reach * (isPair ? progress : std::sqrt(unit(random)));
    const double angle = isPair ? 0 : 2 * Pi * progress;
    // In a cone, a point stays in the field where it is nearest to the source.
    const double z = field.middle + height;
    const double shrink = 1 / std::max(1 + m_Nearness * (distance * std::cos(pose[1]) + z * std::tan(pose[1])), 0.7);
    points[index] = { { static_cast<float>(shrink * distance * std::cos(angle)),
                        static_cast<float>(shrink * distance * std::sin(angle)), static_cast<float>(shrink * z),
                        static_cast<float>(layer) } };
  }
  return points;
}

Consistency::Points Consistency::DrawPoints(const AxisPose & pose, std::size_t count, bool favoursDetail) const
{
  // Each layer by its area.
  const Field field = GetField(pose);
  std::vector<double> weights(Layers);
  for (std::size_t layer = 0; layer < Layers; ++layer)
  {
    const double room = field.height * (1 - std::abs((2 * static_cast<double>(layer) + 1) / Layers - 1));
    weights[layer] = std::pow(std::fmin(field.radius, room / std::abs(std::sin(pose[1]))), 2);
  }
  if (!favoursDetail)
    return Draw(pose, count, weights);

  // Favouring single points instead would make noise agree with `pose`.
  const Points pilot = Draw(pose, count + 1, weights);
  const auto squares = Measure({ pose }, pilot, pilot.size());
  std::vector<double> detail(Layers);
  std::vector<double> drawn(Layers);
  for (std::size_t index = 0; index < pilot.size(); ++index)
  {
    const auto layer = static_cast<std::size_t>(pilot[index].s[3]);
    detail[layer] += squares[index].curvature;
    ++drawn[layer];
  }
  for (std::size_t layer = 0; layer < Layers; ++layer)
    weights[layer] *= std::fmax(detail[layer] / (drawn[layer] + 4), 1e-60);
  return Draw(pose, count, weights);
}

std::vector<Consistency::Squares> Consistency::Measure(const std::vector<AxisPose> & poses,
                                                       const Points & points,
                                                       std::size_t count) const
{
  std::vector<Trial> trials;
  for (const auto & [center, tilt, roll] : poses)
  {
    const auto cone = m_Nearness > 0 ? std::optional(ConeBeam{ 1 / m_Nearness, 1 / m_Nearness }) : std::nullopt;
    const ViewMatrix matrix =
      Orbit{ tilt, roll, 0, cone, {}, {}, m_Setting.detectorPitch, m_Setting.detectorYaw }.MapPoints(
        0, { 1, 1 / m_RowsPerColumn });
    const std::array centers{ m_Level.ToOwnIndex(0, center), m_CenterRow, 0.0 };
    Trial & trial = trials.emplace_back();
    for (std::size_t row = 0; row < 3; ++row)
      std::copy_n(std::array{ matrix[row][0], matrix[row][1], matrix[row][2] / std::cos(tilt), centers[row] }.begin(),
                  4, trial[row].begin());
    const std::array source{ std::cos(tilt), std::tan(tilt), 1 / std::cos(tilt), m_Nearness };
    std::ranges::copy(source, trial[3].begin());
  }
  const Device::Pointer & device = m_Level.pixels.GetDevice();
  const Buffer squares(device, poses.size() * count * sizeof(Squares));
  auto source = ProgramSource::Library("Alignment.cl");
  if (m_Nearness > 0)
    source.Define("CONE", 1);
  Kernel(device, source, "backproject_differences")
    .RunShaped({ poses.size() * count }, { 64, 1, 1 }, m_Level.pixels,
               cl_int2{ { ToInt(m_Level.size[0]), ToInt(m_Level.size[1]) } }, m_Turns, ToInt(m_Level.size[2]),
               UploadTable(device, trials), ToInt(trials.size()), UploadTable(device, points), ToInt(count),
               ToInt(points.size() > count ? count : 0), DifferenceReach, squares);
  return DownloadTable<Squares>(squares);
}

} // namespace lamino
