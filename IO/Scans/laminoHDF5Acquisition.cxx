// What HDF5 files log about each frame.
#include "laminoDataExchange.h"
#include "laminoError.h"
#include "laminoHDF5Instrument.h"
#include "laminoHDF5Storage.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

using Readings = FrameLog::Readings;
using Units = std::map<std::string, double>;

/** The stacks of a scan, which NXtomo keeps in one dataset. */
enum Part
{
  Views,
  Flats,
  Darks,
  PartCount
};

using ValuesOfParts = std::array<std::vector<double>, PartCount>;

class LogReader
{
public:
  explicit LogReader(const HDF5ScanParts & parts)
    : m_Parts(parts)
    , m_Contents(parts.contents)
  {}

  /** areaDetector lists the dataset that each frame went to. */
  void ReadOrder()
  {
    const std::string name = m_Parts.Find({ "/defaults/HDF5FrameLocation", "/exchange/HDF5FrameLocation" });
    if (name.empty() || m_Parts.data != exchange::Data)
      return;
    std::vector<Part> order;
    for (const std::string & word : ReadWords(m_Parts.file.OpenDataset(name)))
      order.push_back(word == exchange::Data
                        ? Views
                        : (word == exchange::Flats ? Flats : (word == exchange::Darks ? Darks : PartCount)));
    const auto count = [&](Part part) { return static_cast<std::size_t>(std::ranges::count(order, part)); };
    if (count(Views) == CountFrames(Views) && count(Flats) == CountFrames(Flats))
      m_Order = order;
  }

  /** By that order, or else by tomoscan's mode. */
  void SplitFlats()
  {
    if (m_Contents.flats.empty() || IsOneStack())
      return;
    const Frames all = Frames::All(m_Contents.flats[0].frames.reader);
    std::vector<Part> order = m_Order;
    if (order.empty() && m_Contents.flats.size() == 1 && HasFlatsFromBothEnds())
    {
      order.assign(all.indices.size(), Flats);
      order.insert(order.begin() + static_cast<long>(order.size() / 2), CountFrames(Views), Views);
    }
    if (order.empty())
      return;
    auto & sets = m_Contents.flats = {};
    std::size_t views = 0;
    std::size_t flats = 0;
    for (const Part part : order)
    {
      views += part == Views ? 1 : 0;
      if (part == Flats && (sets.empty() || sets.back().viewsBefore < views))
        sets.push_back({ { all.reader, {} }, views });
      if (part == Flats)
        sets.back().frames.indices.push_back(flats++);
    }
  }

  void ReadExposureTimes()
  {
    const auto dataset = m_Parts.FindDataset(
      { "count_time", "instrument/detector/count_time", "/measurement/instrument/detector/exposure_time" });
    if (!dataset)
      return;
    static const Units units{ { "", 1 },
                              { "s", 1 },
                              { "sec", 1 },
                              { "second", 1 },
                              { "seconds", 1 },
                              { "ms", 1e-3 },
                              { "millisecond", 1e-3 },
                              { "milliseconds", 1e-3 },
                              { "us", 1e-6 },
                              { "\u00b5s", 1e-6 },
                              { "\u03bcs", 1e-6 },
                              { "microsecond", 1e-6 },
                              { "microseconds", 1e-6 },
                              { "ns", 1e-9 } };
    Store(&FrameLog::exposureTimes, *dataset, units, "s");

    const auto ofFlats = m_Parts.FindDataset({ "/process/acquisition/flat_fields/flat_exposure_time",
                                               "/measurement/instrument/detector/exposure_time_flat",
                                               "/measurement/instrument/detector/brightfield_exposure_time" });
    // The flats' time keeps its last value while it is not in use.
    const std::string use = m_Parts.FindWord({ "/process/acquisition/flat_fields/different_flat_exposure",
                                               "/measurement/instrument/detector/different_flat_exposure" });
    if (!ofFlats || use == "same" || use == "0" || m_Contents.flats.empty() || CountValues(dataset->GetShape()) > 1)
      return;
    Readings & times = m_Logs[Flats].exposureTimes = Convert(Spread(*ofFlats)[Flats], GetUnit(*ofFlats), units, "s");
    if (!use.empty() && m_Contents.flats.back().viewsBefore > 0 && !times.values.empty() &&
        times.values[0] == m_Logs[Views].exposureTimes.values.at(0))
      m_Contents.warnings.push_back(fmt::format("The flats are said to have their own exposure time, but {} is the "
                                                "same, and may be that of the last flat. If so, give `air-columns`.",
                                                dataset->GetDescription()));
  }

  void ReadCurrents()
  {
    static const Units units{ { "A", 1 }, { "ampere", 1 }, { "mA", 1e-3 }, { "milliampere", 1e-3 } };
    if (const auto dataset = m_Parts.FindDataset(
          { "control/data", "instrument/source/current", "/measurement/instrument/source/current" }))
      Store(&FrameLog::currents, *dataset, units, "A");
  }

  /** Only those of the views, since the sample leaves the beam for the flats. */
  std::vector<double> ReadViewValues(const HDF5Object & dataset) const
  {
    const std::vector<double> values = Spread(dataset)[Views];
    std::vector<double> ofViews;
    for (const std::size_t view : values.empty() ? FrameReader::Indices() : m_Contents.views.indices)
      ofViews.push_back(values[view]);
    return ofViews;
  }

  void AttachLogs()
  {
    const auto share = [&](Part part) { return std::make_shared<const FrameLog>(m_Logs[part]); };
    m_Contents.views.log = share(Views);
    m_Contents.darks.log = share(Darks);
    const auto ofFlats = share(Flats);
    for (FlatSet & set : m_Contents.flats)
      set.frames.log = ofFlats;
  }

private:
  bool IsOneStack() const { return m_Contents.darks.reader == m_Contents.views.reader; }

  /** In the part's dataset. */
  std::size_t CountFrames(Part part) const
  {
    const FrameReader::Pointer flats = m_Contents.flats.empty() ? nullptr : m_Contents.flats[0].frames.reader;
    const auto reader = part == Views ? m_Contents.views.reader : (part == Flats ? flats : m_Contents.darks.reader);
    return reader ? reader->GetHeader().size[2] : 0;
  }

  bool HasFlatsFromBothEnds() const
  {
    // An aborted scan has only the first half.
    const std::string perEnd = m_Parts.FindWord(
      { "/process/acquisition/flat_fields/number", "/process/acquisition/flat_fields/num_flat_fields" });
    return m_Parts.FindWord({ "/process/acquisition/flat_fields/mode",
                              "/process/acquisition/flat_fields/flat_field_mode" }) == "both" &&
           CountFrames(Flats) % 2 == 0 && (perEnd.empty() || perEnd == std::to_string(CountFrames(Flats) / 2));
  }

  /** A value for each frame of each part's dataset, from one for all, for each frame or for each view. */
  ValuesOfParts Spread(const HDF5Object & dataset) const
  {
    const std::vector<double> values = ReadNumbers(dataset);
    const auto & views = m_Contents.views.indices;
    ValuesOfParts spread;
    if (values.empty())
      return spread;
    if (IsOneStack() && values.size() == CountFrames(Views))
      spread.fill(values);
    else if (values.size() == m_Order.size())
    {
      for (std::size_t frame = 0; frame < values.size(); ++frame)
        if (m_Order[frame] != PartCount)
          spread[m_Order[frame]].push_back(values[frame]);
      spread[Darks].resize(CountFrames(Darks), NAN);
    }
    else if (std::equal(values.begin() + 1, values.end(), values.begin()))
      for (const Part part : { Views, Flats, Darks })
        spread[part].assign(CountFrames(part), values[0]);
    else if (values.size() == views.size())
    {
      spread[Views].assign(CountFrames(Views), NAN);
      for (std::size_t view = 0; view < views.size(); ++view)
        spread[Views][views[view]] = values[view];
    }
    else if (values.size() > 1)
      Fail(fmt::format("{} has {} values, which is not one for each frame or view.", dataset.GetDescription(),
                       values.size()));
    return spread;
  }

  /** To `common`, if the unit is one of `units`. */
  static Readings Convert(std::vector<double> values,
                          const std::string & unit,
                          const Units & units,
                          const char * common)
  {
    const auto found = units.find(unit);
    if (found == units.end())
      return { values, unit };
    for (double & value : values)
      value *= found->second;
    return { values, common };
  }

  void Store(Readings FrameLog::* quantity, const HDF5Object & dataset, const Units & units, const char * common)
  {
    const ValuesOfParts spread = Spread(dataset);
    for (const Part part : { Views, Flats, Darks })
      m_Logs[part].*quantity = Convert(spread[part], GetUnit(dataset), units, common);
  }

  const HDF5ScanParts & m_Parts;
  ScanContents & m_Contents;
  /** Of all frames, as they were taken. Empty if the file does not list it. */
  std::vector<Part> m_Order;
  std::array<FrameLog, PartCount> m_Logs;
};

} // namespace

void AddAcquisitionLog(const HDF5ScanParts & parts)
{
  LogReader reader(parts);
  auto & warnings = parts.contents.warnings;
  Tolerate(warnings, "The order of the frames is not used.", [&] {
    reader.ReadOrder();
    reader.SplitFlats();
  });
  if (parts.options.Heeds(Statement::Exposures))
    Tolerate(warnings, "The exposure times are not used.", [&] { reader.ReadExposureTimes(); });
  if (parts.options.Heeds(Statement::Current))
    Tolerate(warnings, "The beam's current is not used.", [&] { reader.ReadCurrents(); });
  if (parts.options.Heeds(Statement::Translations))
    AddSampleStage(parts, [&](const HDF5Object & dataset) { return reader.ReadViewValues(dataset); });
  reader.AttachLogs();
}

} // namespace lamino
