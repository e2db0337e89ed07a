#include "laminoRayBundles.h"

#include "laminoArithmetic.h"
#include "laminoTile.h"

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

using Point = std::array<double, 3>;

/** How many voxels apart rays may drift between the middle of a run and its end. */
constexpr double MaxDrift = 6;

/** Rays further apart than this many voxels leave most of a tile unused. */
constexpr double MaxSpacing = 2.5;

/** Covers the rounding of positions in float. */
constexpr double Slack = 1.0 / 16;

struct Range
{
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  /** NaN widens it without bound. */
  void Add(double value)
  {
    low = std::isnan(value) ? -HUGE_VAL : std::min(low, value);
    high = std::isnan(value) ? HUGE_VAL : std::max(high, value);
  }

  double GetWidth() const { return high - low; }
  double GetMagnitude() const { return std::max(-low, high); }
};

/** Where each bundle starts, and where the last ends. */
std::vector<std::size_t> CutIntoBundles(const std::vector<RayView> & views,
                                        const Point & middle,
                                        std::size_t maxViews,
                                        std::size_t planes)
{
  std::vector<std::size_t> starts{ 0 };
  std::array<Range, 2> slopes;
  for (std::size_t index = 0; index < views.size(); ++index)
  {
    const auto slope = views[index].GetLocal(middle).slope;
    slopes[0].Add(slope[0]);
    slopes[1].Add(slope[1]);
    const double drift = std::max(slopes[0].GetWidth(), slopes[1].GetWidth()) * static_cast<double>(planes - 1) / 2;
    if (index - starts.back() == maxViews || (drift > MaxDrift && index > starts.back()))
    {
      starts.push_back(index);
      slopes = { Range{ slope[0], slope[0] }, Range{ slope[1], slope[1] } };
    }
  }
  starts.push_back(views.size());
  return starts;
}

/** The rays of one bundle in one run. Pairs are (p, q). */
struct Survey
{
  std::array<Range, 2> slopes;
  /** Of the slopes at any one point. */
  std::array<double, 2> spread{};
  /** The voxels between rows along p, and between columns along q. */
  std::array<Range, 2> spacings;
  /** Of q with p, down a column. */
  Range lean;

  void Add(const RayView * first, const RayView * end, const Point & point)
  {
    std::array<Range, 2> here;
    for (const RayView * view = first; view != end; ++view)
    {
      const RayView::Local rays = view->GetLocal(point);
      spacings[0].Add(std::abs(rays.perRow[0]));
      spacings[1].Add(1 / std::abs(rays.columnsPerQ));
      lean.Add(rays.perRow[1] / rays.perRow[0]);
      for (std::size_t axis = 0; axis < 2; ++axis)
      {
        here[axis].Add(rays.slope[axis]);
        slopes[axis].Add(rays.slope[axis]);
        spread[axis] = std::max(spread[axis], here[axis].GetWidth());
      }
    }
  }

  /** Whether cells would be mostly full. That also keeps what lies between the points of a cone close to them. */
  bool IsEven() const
  {
    return std::ranges::all_of(spacings,
                               [](const Range & spacing) {
                                 return spacing.low > 1 / 16.0 && spacing.high <= MaxSpacing &&
                                        spacing.high < 1.8 * spacing.low;
                               }) &&
           slopes[0].GetMagnitude() < 2 && slopes[1].GetMagnitude() < 2;
  }
};

class Planner
{
public:
  Planner(const std::vector<RayView> & views, const std::array<std::size_t, 3> & size, const WorkShape & block)
    : m_Views(views)
    , m_Size(size)
    , m_Block(block)
    , m_IsCone(views.front().IsCone())
  {}

  /** False if the bundle is too uneven. */
  bool Add(std::size_t first, std::size_t end, RayBundles::Run & run, std::vector<RayBundles::Bundle> & bundles)
  {
    const double reach = (run.planes.s[1] - run.planes.s[0]) / 2.0;
    const double s = run.planes.s[0] + reach;
    const auto depth = static_cast<double>(m_Block[2]);
    // In a cone, the edges and middle of all that cells may cover.
    const double rim = 2 * reach + MaxSpacing * static_cast<double>(std::max(m_Block[0], m_Block[2]));
    Survey survey;
    for (std::size_t point = 0; point < (m_IsCone ? 9 : 1); ++point)
    {
      const auto spread = [&](std::size_t axis, std::size_t place) {
        return (static_cast<double>(m_Size[axis]) + 2 * rim) * static_cast<double>(place) / 2 - rim;
      };
      survey.Add(m_Views.data() + first, m_Views.data() + end, { spread(0, point % 3), spread(1, point / 3), s });
    }
    if (!survey.IsEven())
      return false;

    const double doubt = m_IsCone ? 1.02 : 1;
    const std::array cell{ (depth - Slack) * survey.spacings[0].low / doubt,
                           (static_cast<double>(m_Block[0]) - Slack) * survey.spacings[1].low / doubt };
    // A column starts within a row of the cell's edge, and is sampled to its full depth.
    const double rowStep = survey.spacings[0].high * doubt;
    const double swing = survey.lean.GetMagnitude() * doubt * (depth * rowStep - cell[0] / 2);
    const std::array extent{ depth * rowStep, cell[1] + 2 * swing };
    std::array<double, 2> origin{};
    std::array<std::size_t, 2> counts{};
    for (std::size_t axis = 0; axis < 2; ++axis)
    {
      // The rays of a cone also part within a cell, as their slopes do over the whole plane.
      const double parting =
        m_IsCone ? extent[axis] * survey.slopes[axis].GetWidth() / (static_cast<double>(m_Size[axis]) + 2 * rim) : 0;
      const double drift = reach * (survey.spread[axis] + parting) + Slack;
      m_Extent[1 - axis] = std::max(m_Extent[1 - axis], extent[axis] + drift);
      const double margin = 1 + reach * survey.slopes[axis].GetMagnitude() + (axis == 1 ? swing : 0) + Slack;
      origin[axis] = RayView::Pad - margin;
      counts[axis] =
        static_cast<std::size_t>(std::ceil((static_cast<double>(m_Size[axis] - 1) + 2 * margin) / cell[axis]));
    }
    m_RowSteps.Add(survey.spacings[0].low);
    m_RowSteps.Add(survey.spacings[0].high);
    const auto swap = [](const std::array<double, 2> & pair) {
      return cl_float2{ { static_cast<float>(pair[1]), static_cast<float>(pair[0]) } };
    };
    bundles.push_back({ swap(origin), swap(cell), ToInt(first), ToInt(end - first) });
    run.cellCounts.push_back({ counts[1], counts[0] });
    return true;
  }

  Tile GetTile() const
  {
    if (m_RowSteps.GetWidth() > 1e-8 || !AreUpright(m_Views))
      return Tile::OfPairs(m_Block, { RoundExtent(m_Extent[0]), RoundExtent(m_Extent[1]) });
    const double firstRows = m_Extent[1] - static_cast<double>(m_Block[2] - 1) * m_RowSteps.low;
    return Tile::OfStacks(m_Block, { RoundExtent(m_Extent[0]), RoundExtent(firstRows) },
                          static_cast<float>(m_RowSteps.low), false);
  }

private:
  const std::vector<RayView> & m_Views;
  std::array<std::size_t, 3> m_Size;
  WorkShape m_Block;
  bool m_IsCone;
  /** Along q and p. */
  Tile::Extent m_Extent{};
  Range m_RowSteps;
};

/** The planes per run that cost least. Long runs break bundles up, and each run costs about as much as six planes. */
std::size_t ChooseRunLength(const std::vector<RayView> & views,
                            const Point & middle,
                            std::size_t maxViews,
                            std::size_t planes)
{
  std::pair<double, std::size_t> best(HUGE_VAL, 0);
  // A cone's cells would vary too much over longer ones.
  for (std::size_t limit = 8; limit <= (views.front().IsCone() ? 64 : 128); limit *= 2)
  {
    const std::size_t length = EvenPartSize(planes, limit);
    const auto bundles = static_cast<double>(CutIntoBundles(views, middle, maxViews, length).size() - 1);
    best = std::min(best, { bundles * (1 + 6 / static_cast<double>(length)), length });
  }
  return best.second;
}

} // namespace

std::pair<bool, double> GetDirectionKey(const RayView & view)
{
  const auto slope = view.GetLocal(view.GetMiddle()).slope;
  return { slope[0] < -1e-6, slope[1] };
}

std::optional<RayBundles> BundleRays(const Device::Pointer & device,
                                     const std::vector<RayView> & views,
                                     const std::array<std::size_t, 3> & size,
                                     const std::array<std::size_t, 2> & detector)
{
  const DeviceInfo & info = device->GetInfo();
  const std::size_t maxItems = std::min(info.maxWorkGroupSize, info.maxWorkGroupShape[0]);
  // Upright rays take fewer texels, so fewer views need to share them.
  const bool isUpright = AreUpright(views);
  const bool isCone = views.front().IsCone();
  WorkShape block =
    ReduceWorkGroupShape(isUpright ? info.GetShape("projection-tiles", { 16, 8, 1 }) : WorkShape{ 16, 16, 1 }, maxItems,
                         { maxItems, maxItems, 1 });
  const std::size_t items = block[0] * block[1];
  if (!info.hasFastLocalMemory || items < 16)
    return std::nullopt;

  const Point middle = views.front().GetMiddle();
  const std::size_t length = ChooseRunLength(views, middle, block[1], size[2]);
  const auto starts = CutIntoBundles(views, middle, block[1], length);
  // Project.cl is faster below a third of full bundles, and where it would do little in a run. Its rays overhang p
  // by 37.
  if (3 * views.size() < (starts.size() - 1) * block[1] ||
      (size[0] + 37) * size[1] * length * views.size() < info.workPerLaunch)
    return std::nullopt;
  for (std::size_t maxDepth = isUpright ? 32 : (isCone ? 20 : 24); maxDepth >= 8; maxDepth /= 2)
  {
    block[2] = EvenPartSize(detector[1], maxDepth);
    Planner planner(views, size, block);
    std::vector<RayBundles::Run> runs;
    std::vector<RayBundles::Bundle> bundles;
    for (std::size_t first = 0; first < size[2]; first += length)
    {
      const cl_int middlePlane = ToInt(size[2] / 2);
      runs.push_back(
        { { { ToInt(first) - middlePlane, ToInt(std::min(first + length, size[2]) - 1) - middlePlane } }, {} });
      for (std::size_t bundle = 0; bundle + 1 < starts.size(); ++bundle)
        if (!planner.Add(starts[bundle], starts[bundle + 1], runs.back(), bundles))
          return std::nullopt;
    }
    // Cells that the detector does not see still cost a thirtieth each.
    const auto [alongQ, alongP] = runs.front().cellCounts.front();
    if (alongQ * block[0] * alongP * block[2] > 30 * detector[0] * detector[1])
      return std::nullopt;
    const Tile tile = planner.GetTile();
    if (!tile.Fits(info, 64))
      continue;
    auto source = tile.Specialise("ProjectTiles.cl")
                    .Define("CONE", false)
                    .Define("TERMS", 0)
                    .Define("RAYS_DIVERGE", isCone)
                    .LimitRegisters(isCone ? 128 : 80);
    // A built kernel may allow smaller work-groups than its device does.
    if (Kernel(device, source, "project").Fit({ items, 1, 1 })[0] == items)
      return RayBundles{ std::move(source), items, std::move(runs), std::move(bundles) };
  }
  return std::nullopt;
}

} // namespace lamino
