#include "laminoProjectionMatcher.h"

#include "laminoDirectProjector.h"
#include "laminoElementwise.h"
#include "laminoSeenSpace.h"
#include "laminoShifts.h"
#include "laminoTransfer.h"
#include "laminoVolumeGrid.h"

#include <numeric>
#include <vnl/vnl_inverse.h>

namespace lamino
{

namespace
{

using Vector2 = vnl_vector_fixed<double, 2>;
using Matrix2 = vnl_matrix_fixed<double, 2, 2>;

/** The model's radius over the field's. It takes in most of what the rays cross in a wide sample. */
constexpr double ModelWidth = 1.4;
constexpr std::size_t Bands = 8;

/** The sums of Motion.cl. */
struct Products
{
  Matrix2 GetSlopes() const { return Matrix2(std::array<double, 4>{ uu, uv, uv, vv }.data()); }
  /** The slopes times the residual after a `step` of the model. */
  Vector2 GetPull(double step) const { return { ur - step * uq, vr - step * vq }; }

  float uu, uv, vv, ur, vr, uq, vq, rq, qq;
};

/** One view's linear least squares. */
struct ViewFit
{
  ViewFit(const Products * first, const Products * last, double damping)
    : bands(first, last)
  {
    Matrix2 slopes = Matrix2().set_identity() * damping;
    for (const Products & band : bands)
      slopes += band.GetSlopes();
    inverse = vnl_inverse(slopes);
  }

  Vector2 SumPull(double step) const
  {
    return std::accumulate(bands.begin(), bands.end(), Vector2(0.0),
                           [&](const Vector2 & sum, const Products & band) { return sum + band.GetPull(step); });
  }

  /** Of the shift, from what each band would still pull. */
  Vector2 GetVariance(double step) const
  {
    const Vector2 shift = inverse * SumPull(step);
    Vector2 variance(0.0);
    for (const Products & band : bands)
      variance += Vector2(inverse * (band.GetPull(step) - band.GetSlopes() * shift)).apply([](double value) {
        return value * value;
      });
    return variance;
  }

  std::vector<Products> bands;
  Matrix2 inverse;
};

Kernel Open(const Buffer & buffer, const char * name)
{
  return { buffer.GetDevice(), ProgramSource::Library("Motion.cl"), name };
}

} // namespace

std::size_t ProjectionMatcher::EstimateMemory(const std::array<std::size_t, 3> & size, double radius)
{
  const auto side = static_cast<std::size_t>(2 * ModelWidth * radius) + 16;
  return (8 * size[0] * size[1] * size[2] + 5 * side * side * (size[1] + 12)) * sizeof(float);
}

ProjectionMatcher::ProjectionMatcher(const ViewLevel & level,
                                     const Setting & setting,
                                     std::vector<Shift> start,
                                     double blur)
  : m_Blur(blur)
  , m_Level(level.BandPass(blur))
  , m_Setting(setting)
  , m_Pace(start.size())
  , m_Deviations(start.size())
{
  const Device::Pointer & device = level.pixels.GetDevice();
  const auto margin = static_cast<float>(5 * blur);
  m_Margin = { { margin, level.size[1] >= EnoughRows ? std::min(margin, static_cast<float>(level.size[1]) / 6) : 0 } };

  const Trajectory trajectory = level.Convert(setting.trajectory);
  const SeenSpace seen(trajectory);
  const double depth = std::ceil((setting.heights[1] - setting.heights[0]) / seen.slice) + 1;
  // Few sizes keep the programs few.
  const std::size_t slices =
    std::min(level.size[1] < 8 ? level.size[1] : ~0U, RoundUp(static_cast<std::size_t>(depth), 8));
  const std::size_t side = RoundUp(static_cast<std::size_t>(2 * ModelWidth * seen.radius / seen.pixel[0]) + 1, 8);
  const double middle = level.size[1] == 1 ? seen.heights[0] : (setting.heights[0] + setting.heights[1]) / 2;
  const auto grid =
    MakeVolumeGrid({ { side, side, slices } }, { seen.pixel[0], seen.pixel[0], seen.slice }, { 0, 0, middle });
  const RayGrid rays{ trajectory.MapVoxels(*grid), trajectory.stack, grid->GetLargestPossibleRegion(),
                      grid->GetSpacing() / seen.pixel[0] };
  m_Projector = rays.MakeProjector(device, 1);
  m_Backprojector.emplace(device, rays.matrices, rays.grid, Backprojector::Options{ rays.stack });

  const Buffer cylinder(device, side * side * slices * sizeof(float));
  Open(cylinder, "fill_cylinder")
    .RunShaped({ side, side, slices }, { 64, 4, 1 }, cylinder, ToInts(std::array{ side, side, slices }));
  m_Lengths = m_Projector->Apply(cylinder);
  Scale(m_Lengths, 1 / std::max(FindLargest(m_Lengths), 1e-6));
  m_Volume = MakeZeros(device, cylinder.GetSize());
  m_Model = MakeZeros(device, level.pixels.GetSize());
  const auto axis = static_cast<std::size_t>(
    std::clamp(std::lround(trajectory.center[0] * Bands / static_cast<double>(level.size[0])), 3L, 5L));
  m_Bands = { setting.side > 0 ? axis : 0, setting.side < 0 ? axis : Bands };
  SetShifts(std::move(start));
}

void ProjectionMatcher::SetShifts(std::vector<Shift> shifts)
{
  m_Shifts = std::move(shifts);
  if (m_Setting.restrain)
    m_Setting.restrain(m_Shifts);
  m_Data = {};
  std::vector<cl_float4> views;
  views.reserve(m_Shifts.size());
  for (std::size_t view = 0; view < m_Shifts.size(); ++view)
    views.push_back({ { static_cast<float>(m_Shifts[view][0] / m_Level.scale[0]),
                        static_cast<float>(m_Shifts[view][1] / m_Level.scale[1]),
                        m_Setting.roles[view] == Role::Modelled ? 1.0F : 0.0F,
                        m_Setting.roles[view] != Role::LeftOut ? 1.0F : 0.0F } });
  m_Views = UploadTable(m_Model.GetDevice(), views);
}

const Buffer & ProjectionMatcher::GetData()
{
  if (!m_Data)
    m_Data = m_Level.Unshift(m_Shifts).pixels;
  return m_Data;
}

void ProjectionMatcher::UpdateDirection()
{
  const Buffer & data = GetData();
  const auto & size = m_Level.size;
  Buffer residual(data.GetDevice(), data.GetSize());
  Open(data, "weigh_residual")
    .RunShaped({ size[0], size[1], size[2] }, { 64, 4, 1 }, data, m_Model, m_Lengths, ToInts(size), m_Views, m_Margin,
               residual);
  residual = m_Level.With(residual).BandPass(m_Blur).pixels;
  const Buffer gradient = MakeZeros(data.GetDevice(), m_Volume.GetSize());
  m_Backprojector->Add(residual, itk::Size<3>{ { size[0], size[1], size[2] } }, gradient, [](double /*fraction*/) {});

  // Polak and Ribiere's rule starts afresh when the shifts have changed the problem.
  if (const double before = m_Gradient ? GetDotProduct(m_Gradient, m_Gradient) : 0; before > 0)
  {
    const double kept = (GetDotProduct(gradient, gradient) - GetDotProduct(gradient, m_Gradient)) / before;
    ForEachElement("axpby", m_Direction, 1.0F, gradient, static_cast<float>(std::max(kept, 0.0)), m_Direction);
  }
  else
    m_Direction = MakeCopy(gradient);
  m_Gradient = gradient;
}

double ProjectionMatcher::Iterate(bool moves)
{
  UpdateDirection();
  return Step(m_Direction, m_Level.With(m_Projector->Apply(m_Direction)).BandPass(m_Blur).pixels, moves);
}

double ProjectionMatcher::Sharpen()
{
  const cl_ulong count = m_Volume.GetSize() / sizeof(float);
  const double rms = std::sqrt(GetDotProduct(m_Volume, m_Volume) / static_cast<double>(count));
  Open(m_Volume, "shrink").Run({ count }, m_Volume, count, static_cast<float>(rms / 2));
  m_Model = m_Level.With(m_Projector->Apply(m_Volume)).BandPass(m_Blur).pixels;
  m_Gradient = {};
  const auto before = m_Shifts;
  const double change = Step(m_Volume, m_Model, true);
  auto shifts = m_Shifts;
  // Momentum speeds up the slow drifts that this is for.
  for (std::size_t view = 0; view < before.size(); ++view)
    for (std::size_t axis = 0; axis < 2; ++axis)
    {
      shifts[view][axis] += m_Pace[view][axis] / 2;
      m_Pace[view][axis] = shifts[view][axis] - before[view][axis];
    }
  SetShifts(std::move(shifts));
  return change;
}

double ProjectionMatcher::Step(const Buffer & direction, const Buffer & change, bool moves)
{
  const auto & size = m_Level.size;
  const Buffer & data = GetData();

  const Buffer columns(data.GetDevice(), size[0] * size[2] * sizeof(Products));
  const Buffer bands(data.GetDevice(), Bands * size[2] * sizeof(Products));
  Open(data, "sum_products")
    .RunShaped({ size[0], size[2] }, { 32, 1, 1 }, data, m_Model, change, m_Lengths, ToInts(size), m_Views, m_Margin,
               columns);
  Open(data, "sum_bands")
    .RunShaped({ Bands * sizeof(Products) / sizeof(float), size[2] }, { 32, 1, 1 }, columns, ToInt(size[0]),
               ToInt(Bands), bands);
  const auto products = DownloadTable<Products>(bands);

  double gain = 0;
  double cost = 0;
  double slopes = 0;
  for (std::size_t index = 0; index < products.size(); ++index)
    if (m_Setting.roles[index / Bands] == Role::Modelled)
    {
      gain += products[index].rq;
      cost += products[index].qq;
      slopes += products[index].uu + products[index].vv;
    }
  std::vector<ViewFit> fits;
  for (std::size_t view = 0; view < size[2] && moves && slopes > 0; ++view)
  {
    // A view without detail in some direction stays where it is along that.
    const ViewFit & fit = fits.emplace_back(&products[view * Bands] + m_Bands[0], &products[view * Bands] + m_Bands[1],
                                            0.005 * slopes / static_cast<double>(size[2]));
    const Vector2 ofChange = m_Setting.roles[view] == Role::Modelled ? fit.SumPull(0) - fit.SumPull(1) : Vector2(0.0);
    gain -= dot_product(ofChange, fit.inverse * fit.SumPull(0));
    cost -= dot_product(ofChange, fit.inverse * ofChange);
  }
  const double step = cost > 0 ? gain / cost : 0;
  ForEachElement("axpby", m_Model, 1.0F, m_Model, static_cast<float>(step), change);
  ForEachElement("axpby", m_Volume, 1.0F, m_Volume, static_cast<float>(step), direction);

  if (fits.empty())
    return 0;
  const auto before = m_Shifts;
  auto shifts = m_Shifts;
  for (std::size_t view = 0; view < fits.size(); ++view)
    for (std::size_t axis = 0; axis < 2; ++axis)
    {
      shifts[view][axis] -=
        std::clamp((fits[view].inverse * fits[view].SumPull(step))[axis], -m_Blur, m_Blur) * m_Level.scale[axis];
      m_Deviations[view][axis] = std::sqrt(fits[view].GetVariance(step)[axis]) * m_Level.scale[axis];
    }
  SetShifts(std::move(shifts));
  const auto getChange = [&](std::size_t axis) {
    return (GetAlong(axis, m_Shifts) - GetAlong(axis, before)).rms() / m_Level.scale[axis];
  };
  return std::hypot(getChange(0), getChange(1)) / std::sqrt(2);
}

} // namespace lamino
