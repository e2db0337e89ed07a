#include "laminoScanExposures.h"

#include "laminoStatistics.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

using Quantity = FrameLog::Readings FrameLog::*;

bool IsReading(double value)
{
  return value > 0 && std::isfinite(value);
}

/** NaN without any. */
double FindUsual(std::vector<double> values)
{
  std::erase_if(values, std::not_fn(IsReading));
  return values.empty() ? NAN : FindMedian(values);
}

bool AreAlike(double one, double other)
{
  return std::abs(one / other - 1) < 0.01;
}

/** One for each of the frames, which is NaN unless they have it in `unit`. */
std::vector<double> ListValues(const Frames & frames, Quantity quantity, const std::string & unit)
{
  std::vector<double> values(frames.indices.size(), NAN);
  if (const auto * readings = frames.log ? &(*frames.log.*quantity) : nullptr;
      readings != nullptr && readings->unit == unit && !readings->values.empty())
    std::ranges::transform(frames.indices, values.begin(), [&](std::size_t frame) { return readings->values[frame]; });
  return values;
}

/** Gives the values that are no readings, or under `least`, that of the frame before. It returns their number. */
std::size_t FillGaps(std::vector<double> & values, double first, double least)
{
  std::size_t gaps = 0;
  for (double & value : values)
    if (IsReading(value) && value >= least)
      first = value;
    else
    {
      value = first;
      ++gaps;
    }
  return gaps;
}

/** Multiplies the exposures by one quantity, in units of the views' usual value. It returns whether that is stated. */
bool Apply(Quantity quantity, const char * name, ScanContents & contents, Exposures & exposures)
{
  const std::string & unit = (*contents.views.log.*quantity).unit;
  std::vector<double> views = ListValues(contents.views, quantity, unit);
  const double usual = FindUsual(views);
  if (std::isnan(usual))
    return false;
  const double least = quantity == &FrameLog::currents && unit == "A" ? usual / 10 : 0;
  if (const std::size_t gaps = FillGaps(views, usual, least); gaps > 0)
    contents.warnings.push_back(
      fmt::format("The {} of {} views is missing or next to zero, so they take that of the view before.", name, gaps));
  std::vector<double> flats;
  for (const FlatSet & set : contents.flats)
  {
    std::vector<double> own = ListValues(set.frames, quantity, unit);
    // Flats without a log count as taken like the views next to them. Those without beam are left out, and must stay
    // dark for that.
    const double nearby = views[std::min(set.viewsBefore, views.size() - 1)];
    FillGaps(own, FindUsual(own) >= least ? FindUsual(own) : nearby, least);
    flats.insert(flats.end(), own.begin(), own.end());
  }
  double lowest = usual;
  double highest = usual;
  for (const auto & [values, products] : { std::pair(&views, &exposures.views), std::pair(&flats, &exposures.flats) })
    for (std::size_t frame = 0; frame < values->size(); ++frame)
    {
      (*products)[frame] *= (*values)[frame] / usual;
      lowest = std::min(lowest, (*values)[frame]);
      highest = std::max(highest, (*values)[frame]);
    }
  if (highest > lowest && !flats.empty())
    contents.notes.push_back(fmt::format("The views and flats are scaled by their {}, of {:.4g} to {:.4g}{}{}.", name,
                                         lowest, highest, unit.empty() ? "" : " ", unit));
  return true;
}

/** Whether the currents are a monitor's counts, which have grown with the exposure time already. Without a unit, that
 * shows in the values. */
bool IsMonitor(const ScanContents & contents)
{
  const FrameLog & log = *contents.views.log;
  if (const std::string & unit = log.currents.unit; !unit.empty())
    return unit == "counts" || unit == "count" || unit == "cts";
  std::vector<Frames> parts{ contents.views };
  for (const FlatSet & set : contents.flats)
    parts.push_back(set.frames);
  const auto list = [&](const Frames & frames, Quantity quantity) {
    return ListValues(frames, quantity, (log.*quantity).unit);
  };
  const double usualCount = FindUsual(list(contents.views, &FrameLog::currents));
  const double usualTime = FindUsual(list(contents.views, &FrameLog::exposureTimes));
  double alike = 0;
  double total = 0;
  for (const Frames & frames : parts)
  {
    const auto counts = list(frames, &FrameLog::currents);
    const auto times = list(frames, &FrameLog::exposureTimes);
    for (std::size_t frame = 0; frame < times.size(); ++frame)
      if (const double time = std::log(times[frame] / usualTime), count = std::log(counts[frame] / usualCount);
          std::isfinite(time + count))
      {
        alike += time * count;
        total += time * time;
      }
  }
  return alike > total / 2;
}

/** A dark grows with its exposure time, from an offset that does not, so it cannot be scaled. */
void MatchDarks(ScanContents & contents, Exposures & exposures)
{
  const std::string & unit = contents.views.log->exposureTimes.unit;
  const auto list = [&](const Frames & frames) { return ListValues(frames, &FrameLog::exposureTimes, unit); };
  const std::vector<double> darks = list(contents.darks);
  const double ofViews = FindUsual(list(contents.views));
  if (std::isnan(ofViews) || darks.empty() || !std::ranges::all_of(darks, IsReading) || contents.flats.empty())
    return;
  const auto findNearest = [&](double time) {
    return *std::ranges::min_element(
      darks, [&](double one, double other) { return std::abs(one - time) < std::abs(other - time); });
  };
  const double ofFlats = FindUsual(list(contents.flats[0].frames));
  const double forViews = findNearest(ofViews);
  const double forFlats = findNearest(std::isnan(ofFlats) ? ofViews : ofFlats);
  if (!AreAlike(forViews, ofViews))
    contents.warnings.push_back(fmt::format(
      "The darks are exposed for {0:.4g} {2} and the views for {1:.4g} {2}, so any dark current is subtracted wrongly.",
      forViews, ofViews, unit));
  FrameReader::Indices kept;
  for (std::size_t dark = 0; dark < darks.size(); ++dark)
    if (AreAlike(darks[dark], forViews) || AreAlike(darks[dark], forFlats))
    {
      kept.push_back(contents.darks.indices[dark]);
      exposures.isDarkOfFlats.push_back(!AreAlike(darks[dark], forViews));
    }
  contents.ignoredFrames += darks.size() - kept.size();
  contents.darks.indices = kept;
}

} // namespace

Exposures WorkOutExposures(ScanContents & contents)
{
  if (!contents.views.log)
    return {};
  Exposures exposures{ std::vector<double>(contents.views.indices.size(), 1), {}, {} };
  for (const FlatSet & set : contents.flats)
    exposures.flats.resize(exposures.flats.size() + set.frames.indices.size(), 1);
  const bool isMonitor = IsMonitor(contents);
  if (!Apply(&FrameLog::currents, isMonitor ? "monitor's reading" : "ring current", contents, exposures) || !isMonitor)
    Apply(&FrameLog::exposureTimes, "exposure time", contents, exposures);
  MatchDarks(contents, exposures);
  return exposures;
}

} // namespace lamino
