#include "laminoGeometryEstimator.h"

#include "laminoArithmetic.h"
#include "laminoAxisSearch.h"
#include "laminoMotionSearch.h"
#include "laminoPlaneSearch.h"
#include "laminoProjectionMatcher.h"
#include "laminoSampleExtent.h"
#include "laminoSeenSpace.h"
#include "laminoShifts.h"
#include "laminoStatistics.h"
#include "laminoViewShares.h"

namespace lamino
{

namespace
{

bool HasRows(std::size_t rows, bool keepsRows)
{
  return !keepsRows || rows >= AxisSearch::EnoughRows / 2;
}

std::size_t CountLevelBytes(const itk::Size<3> & stack, std::size_t factor)
{
  return stack[0] / factor * DivideRoundingUp(stack[1], factor) * stack[2] * sizeof(float);
}

/** The binning of the finest level that is worth its time and memory. */
std::size_t ChooseFactor(const DeviceInfo & device, const itk::Size<3> & size, bool keepsRows)
{
  constexpr std::size_t finestWidth = 512;
  const std::size_t room = std::min({ device.maxAllocation, device.globalMemory / 6, std::size_t{ 1 } << 30U });
  std::size_t factor = 1;
  while (factor < size[0] && ((size[0] / factor > finestWidth && HasRows(size[1] / (factor + 1) / 2, keepsRows) &&
                               size[1] >= AxisSearch::EnoughRows) ||
                              CountLevelBytes(size, factor) > room))
    ++factor;
  return factor;
}

/** Where memory is short, whether the shifts and the plane can be found without a level, from the next coarser one. */
bool CanSpare(std::size_t columns, bool isFinest)
{
  return columns / 2 >= (isFinest ? 64 : 192);
}

/** Gives the few views that are shifted far beyond the rest, and clears their shifts, which would crop all views. */
std::set<std::size_t> ClearStrays(std::vector<Shift> & shifts)
{
  std::set<std::size_t> strays;
  for (std::size_t axis = 0; axis < 2 && !shifts.empty(); ++axis)
  {
    const auto sizes = ToList(GetAlong(axis, shifts).apply(std::abs));
    const double limit = std::max(3 * FindQuantile(sizes, 0.9), 3.0);
    for (std::size_t view = 0; view < shifts.size(); ++view)
      if (sizes[view] > limit)
        strays.insert(view);
  }
  for (const std::size_t view : strays)
    shifts[view] = {};
  return strays;
}

/** One run of an estimator, which improves the geometry step by step. */
class Calibrator
{
public:
  Calibrator(const GeometryEstimator & estimator, ProjectionImage * views, const Geometry & guess)
    : m_Estimator(estimator)
    , m_Views(*views)
    , m_Geometry(guess.Clone())
    , m_Axis{
      estimator.findsTiltAndRoll, guess.GetCenter().has_value(), estimator.expectsOffsetAxis, {}, Report(0.6, 1)
    }
  {
    const Trajectory start = guess.MakeTrajectory(*views);
    if (!start.orbit && (estimator.findsTiltAndRoll || estimator.findsCenter))
      throw Undecided("Vectors have no axis to find.");
    m_Found = { { start.center[0], {} }, { guess.GetTilt(), {} }, { guess.GetRoll(), {} } };

    const Device::Pointer device = estimator.device ? estimator.device : Device::GetDefault();
    const bool findsMore = estimator.findsMotion || estimator.findsPlane;
    const std::size_t factor =
      ChooseFactor(device->GetWholeInfo(), start.stack.GetSize(), findsMore || !start.orbit || m_Axis.NeedsRows(start));
    m_Finest = ViewLevel::Load(device, views, factor, Report(0, findsMore ? 0.2 : 0.6));
    m_Axis.blankViews = estimator.findBlankViews ? estimator.findBlankViews() : std::set<std::size_t>();
    m_Axis.measuresDisagreement = !estimator.findsMotion;
    if (findsMore)
      m_Axis.progress = Report(0.2, 0.2);
    if (!findsMore && guess.GetShifts().empty())
      return;

    // Stripes no longer stand still once the views are moved, and would hold them in place.
    std::vector<double> shares(start.matrices.size(),
                               1 / static_cast<double>(start.matrices.size() - m_Axis.blankViews.size()));
    for (const std::size_t view : m_Axis.blankViews)
      shares[view] = 0;
    m_Finest.SubtractStripes(m_Finest, shares);
  }

  Alignment Run()
  {
    if (m_Estimator.findsMotion)
      FindMotion();
    else if (m_Estimator.findsTiltAndRoll || m_Estimator.findsCenter)
      FindAxis(m_Estimator.findsTiltAndRoll, {});
    if (m_Estimator.findsPlane)
      FindPlane();
    return m_Found;
  }

private:
  std::function<void(double)> Report(double from, double to) const
  {
    return [from, to, progress = m_Estimator.progress](double fraction) {
      if (progress)
        progress(from + (to - from) * fraction);
    };
  }

  Trajectory MakeTrajectory() const { return m_Geometry->MakeTrajectory(m_Views); }

  /** From the finest that there is room for, to `coarsest` columns. */
  std::vector<ViewLevel> MakeLevels(std::size_t coarsest) const
  {
    auto levels = m_Finest.MakePyramid(coarsest);
    const DeviceInfo & device = m_Finest.pixels.GetDevice()->GetInfo();
    const auto fits = [&](const ViewLevel & level) {
      const SeenSpace seen(level.Convert(MakeTrajectory()));
      return 2 * m_Finest.pixels.GetSize() +
               ProjectionMatcher::EstimateMemory(level.size, seen.radius / seen.pixel[0]) <=
             device.globalMemory;
    };
    while (levels.size() > 1 && CanSpare(levels[0].size[0], levels[0].size == m_Finest.size) && !fits(levels[0]))
      levels.erase(levels.begin());
    // A scan of few rows is loaded at its full width.
    while (levels.size() > 1 && levels[0].size[0] > 512)
      levels.erase(levels.begin());
    return levels;
  }

  void FindAxis(bool findsTiltAndRoll, const std::vector<Shift> & more)
  {
    auto shifts = SumShifts(m_Geometry->GetShifts(), more);
    AxisSearch search = m_Axis;
    search.findsTiltAndRoll = findsTiltAndRoll;
    search.blankViews.merge(ClearStrays(shifts));
    const auto level = !shifts.empty()
                         ? m_Finest.UnshiftAndCrop(shifts)
                         : (m_Estimator.findsMotion || m_Estimator.findsPlane ? m_Finest.Copy() : m_Finest);
    if (!level)
      throw Undecided("The views are shifted so far that they share too little to show where the axis is.");
    m_Found = search.Run(*level, MakeTrajectory());
    m_Axis.hasCenter = true;
    m_Geometry->SetCenter(m_Found.center.value);
    m_Geometry->SetTilt(m_Found.tilt.value);
    m_Geometry->SetRoll(m_Found.roll.value);
  }

  void FindMotion()
  {
    const bool findsCenter = m_Estimator.findsCenter || m_Estimator.findsTiltAndRoll;
    bool hasStart = true;
    try
    {
      if (findsCenter)
        FindAxis(false, {});
    }
    catch (const Undecided &)
    {
      // Views that jump far hide the axis, but the matching can find it near the guess.
      hasStart = false;
    }

    const Trajectory start = MakeTrajectory();
    // The steps' number is not known, so each takes a share of what is left.
    MotionSearch search(MakeLevels(32), start, m_Axis.blankViews,
                        [tell = Report(0.2, 0.9), left = std::make_shared<double>(1)] { tell(1 - (*left *= 0.97)); });
    const auto moveCenter = [&](double by) { m_Geometry->SetCenter(m_Found.center.value += by); };
    // The shifts hardly depend on small errors of the angles, so taking turns soon settles both.
    for (int round = 0; round < 3 && (m_Estimator.findsTiltAndRoll || !hasStart); ++round)
    {
      moveCenter(search.Refine(MakeTrajectory(), std::min(m_Finest.size[0] / 2, std::size_t{ 192 })));
      const Alignment before = m_Found;
      FindAxis(m_Estimator.findsTiltAndRoll, search.GetShifts());
      if (std::hypot(m_Found.tilt.value - before.tilt.value, m_Found.roll.value - before.roll.value) < Radians(0.3))
        break;
    }
    moveCenter(search.Refine(MakeTrajectory(), ~0U));
    search.Judge(MakeTrajectory(), m_Found);

    auto shifts = search.GetShifts();
    const double given = start.center[0];
    // A given centre stays, and the shifts make up for its error.
    if (const double error = m_Found.center.value - given;
        !findsCenter && std::abs(error) > 2.5 * *m_Found.center.uncertainty)
      for (Shift & shift : shifts)
        shift[0] += error;
    if (!findsCenter)
      m_Found.center = { given, {} };

    m_Found.shifts = SumShifts(m_Geometry->GetShifts(), shifts);
    m_Geometry->SetCenter(m_Found.center.value);
    m_Geometry->SetShifts(m_Found.shifts);
  }

  void FindPlane()
  {
    m_Found.plane = FindSamplePlane(MakeLevels(96), MakeTrajectory(), 400);
    if (!m_Found.plane ||
        std::max(*m_Found.plane->rotateX.uncertainty, *m_Found.plane->rotateY.uncertainty) > Radians(0.25))
      throw Undecided(
        "The sample shows no plane: its detail does not lie in layers within 12 degrees of the horizontal.");
  }

  const GeometryEstimator & m_Estimator;
  const ProjectionImage & m_Views;
  Geometry::Pointer m_Geometry;
  AxisSearch m_Axis;
  ViewLevel m_Finest{};

  Alignment m_Found;
};

} // namespace

std::size_t GeometryEstimator::EstimateMemory(const DeviceInfo & device, const itk::Size<3> & stack, bool findsMore)
{
  // All levels, the two passes that smooth the finest, and the scores of the poses.
  std::size_t factor = ChooseFactor(device, stack, true);
  const std::size_t finest = CountLevelBytes(stack, factor);
  const std::size_t forAxis = finest * (stack[1] < AxisSearch::EnoughRows ? 9 : 7) / 2 + (std::size_t{ 4 } << 20U);
  if (!findsMore)
    return forAxis;
  for (bool isFinest = true; CanSpare(stack[0] / factor, isFinest); isFinest = false)
    factor *= 2;
  // With an offset axis, the field's radius is the whole width.
  const std::array size{ stack[0] / factor, DivideRoundingUp(stack[1], factor), stack[2] };
  return 2 * finest + std::max(forAxis, ProjectionMatcher::EstimateMemory(size, static_cast<double>(size[0])));
}

Alignment GeometryEstimator::Run(ProjectionImage * views, const Geometry & guess) const
{
  views->UpdateOutputInformation();
  return Calibrator(*this, views, guess).Run();
}

} // namespace lamino
