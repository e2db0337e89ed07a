#include "laminoScanSample.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoParallel.h"
#include "laminoScanContents.h"
#include "laminoStatistics.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

/** Up to `wanted` of `count` indices, in the middles of even parts. */
std::vector<std::size_t> Pick(std::size_t count, std::size_t wanted)
{
  std::vector<std::size_t> picked(std::min(count, wanted));
  for (std::size_t index = 0; index < picked.size(); ++index)
    picked[index] = (2 * index + 1) * count / (2 * picked.size());
  return picked;
}

/** What a sample may decode of a frame, or of the chunks that hold it. */
constexpr std::size_t MaxBytes = 16U << 20U;

/** The middle rows of the chosen ones, at full width. */
itk::ImageRegion<2> ChooseBand(const Scan & scan)
{
  const FrameReader::Header & header = scan.GetContents().views.reader->GetHeader();
  const auto region = scan.GetRegion();
  const std::size_t rowBytes = header.size[0] * std::max(sizeof(float), header.chunkFrames * header.type.bytes);
  const std::size_t rows = std::clamp<std::size_t>(MaxBytes / rowBytes, 1, region.GetSize(1));
  return { { { 0, region.GetIndex(1) + static_cast<long>((region.GetSize(1) - rows) / 2) } },
           { { header.size[0], rows } } };
}

/** As the device decides it, on floats. */
bool IsSaturated(float counts, double saturation)
{
  return std::isfinite(counts) && (counts >= static_cast<float>(saturation) || counts == 0x1p32F);
}

} // namespace

void FailForBadPixels(const std::string & path, double share, ViewKind kind)
{
  const std::map<ViewKind, const char *> causes{
    { ViewKind::Counts, "saturated, dead, not finite, or not above their dark in the views or the flats. Corrected "
                        "data need `transmission` or `line-integrals`, and a narrow beam needs `rows` or `columns`" },
    { ViewKind::Transmission, "saturated, not finite or not positive" },
    { ViewKind::LineIntegrals, "not finite" }
  };
  Fail(fmt::format("'{}' has {} in the rows that are needed: {:.0f}% are {}.", path,
                   share < 1 ? "too few usable pixels" : "no usable pixel", 100 * share, causes.at(kind)));
}

ScanSample::ScanSample(const Scan & scan, ViewKind kind)
  : m_Scan(scan)
  , m_Kind(kind)
  , m_Width(scan.GetStoredSize()[0])
{
  const ScanContents & contents = scan.GetContents();
  const Exposures all = scan.GetExposures();
  const auto getExposure = [&](const std::vector<double> & list, std::size_t frame) {
    return list.empty() || kind != ViewKind::Counts ? 1 : list[frame];
  };
  std::vector<Frames> frames;
  std::vector<double> exposures;
  const auto add = [&](const Frames & stack, std::size_t position, double exposure) {
    frames.push_back({ stack.reader, { stack.indices[position] } });
    exposures.push_back(exposure);
  };
  const bool hasHugeChunks = contents.views.reader->GetHeader().chunkBytes > MaxBytes;
  for (const std::size_t view : Pick(scan.GetRegion().GetSize(2), hasHugeChunks ? 2 : 5))
    add(contents.views, view * scan.GetOptions().viewStep, getExposure(all.views, view));
  const std::size_t views = frames.size();
  // The first or the last frames may have been taken before the shutter had moved.
  const auto pickEnds = [](std::size_t count) {
    return count == 0 ? std::set<std::size_t>() : std::set<std::size_t>{ 0, count / 2, count - 1 };
  };
  for (const std::size_t flat : pickEnds(kind == ViewKind::Counts ? scan.GetFlatTimes().size() : 0))
  {
    std::size_t position = flat;
    auto set = contents.flats.begin();
    for (; position >= set->frames.indices.size(); ++set)
      position -= set->frames.indices.size();
    add(set->frames, position, getExposure(all.flats, flat));
  }
  const std::size_t flats = frames.size() - views;
  for (const std::size_t dark : pickEnds(flats > 0 ? contents.darks.indices.size() : 0))
    add(contents.darks, dark, 1);

  const itk::ImageRegion<2> band = ChooseBand(scan);
  const auto rows = Pick(band.GetSize(1), std::max<std::size_t>(16384 / m_Width, 8));
  std::vector<Rows> read(frames.size());
  ParallelFor(frames.size(), [&](std::size_t index) {
    const std::unique_ptr<float[]> pixels(new float[band.GetNumberOfPixels()]);
    frames[index].reader->Read({ frames[index].indices, band, PixelType::Of<float>(), pixels.get() });
    for (const std::size_t row : rows)
      read[index].insert(read[index].end(), &pixels[row * m_Width], &pixels[row * m_Width] + m_Width);
  });
  const auto firstFlat = read.begin() + static_cast<long>(views);
  const auto firstDark = firstFlat + static_cast<long>(flats);
  m_Views.assign(read.begin(), firstFlat);
  FindLevels({ firstFlat, firstDark }, { firstDark, read.end() }, exposures);

  std::vector<double> shares;
  for (const Rows & view : m_Levels)
    if (const double share = FindShare([&](std::size_t pixel) { return std::isnan(view[pixel]); }); share < 1)
      shares.push_back(share);
  if (!shares.empty())
    m_BadShare = FindQuantile(shares, 0.499);
}

void ScanSample::FindLevels(const std::vector<Rows> & flats,
                            const std::vector<Rows> & darks,
                            const std::vector<double> & exposures)
{
  const auto [ofViews, ofFlats] = m_Scan.GetSaturation();
  m_Levels = m_Views;
  m_IsFlatSaturated.assign(m_Views[0].size(), !flats.empty());
  std::vector<float> beams(m_Views[0].size());
  for (std::size_t pixel = 0; pixel < m_Views[0].size(); ++pixel)
  {
    // The darkest dark and the brightest flat.
    double dark = darks.empty() ? 0 : HUGE_VAL;
    for (const Rows & frame : darks)
      dark = frame[pixel] < dark ? frame[pixel] : dark;
    double beam = flats.empty() ? 1 : 0;
    for (std::size_t flat = 0; flat < flats.size(); ++flat)
      if (!IsSaturated(flats[flat][pixel], ofFlats))
      {
        m_IsFlatSaturated[pixel] = false;
        beam = std::max(beam, (flats[flat][pixel] - dark) / exposures[m_Views.size() + flat]);
      }
    for (std::size_t view = 0; view < m_Views.size(); ++view)
    {
      const auto level = static_cast<float>((m_Views[view][pixel] - dark) / (beam * exposures[view]));
      const bool isGood =
        m_Kind == ViewKind::LineIntegrals || (level > 0 && !IsSaturated(m_Views[view][pixel], ofViews));
      m_Levels[view][pixel] = isGood && std::isfinite(level) ? level : NAN;
    }
    beams[pixel] = std::isfinite(beam) ? static_cast<float>(beam) : 0;
  }
  const float dead = FindQuantile(beams, 0.99) / 1000;
  for (Rows & view : m_Levels)
    std::transform(view.begin(), view.end(), beams.begin(), view.begin(),
                   [&](float level, float beam) { return beam < dead ? NAN : level; });
}

double ScanSample::FindLevel(double fraction,
                             const std::optional<ScanOptions::Range> & columns,
                             const Rows * only) const
{
  const auto [first, end] = columns.value_or(ScanOptions::Range{ 0, m_Width });
  const std::size_t step = (end - first) / 128 + 1;
  std::vector<float> levels;
  for (const Rows & view : m_Levels)
    for (std::size_t row = 0; row < view.size() && (only == nullptr || only == &view); row += m_Width)
      for (std::size_t pixel = row + first; pixel < row + end; pixel += step)
        if (!std::isnan(view[pixel]))
          levels.push_back(view[pixel]);
  return levels.empty() ? NAN : FindQuantile(levels, fraction);
}

double ScanSample::FindShare(const std::function<bool(std::size_t)> & holds) const
{
  const auto region = m_Scan.GetRegion();
  std::size_t count = 0;
  for (std::size_t row = 0; row < m_Views[0].size(); row += m_Width)
    for (std::size_t column = 0; column < region.GetSize(0); ++column)
      count += holds(row + region.GetIndex(0) + column) ? 1 : 0;
  return static_cast<double>(count * m_Width) / static_cast<double>(m_Views[0].size() * region.GetSize(0));
}

double ScanSample::MeasureAir() const
{
  const auto & air = m_Scan.GetOptions().airColumns;
  std::vector<double> ratios;
  for (const Rows & view : m_Levels)
    if (const double ratio = air ? FindLevel(0.5, air, &view) / FindLevel(0.8, {}, &view) : NAN; !std::isnan(ratio))
      ratios.push_back(ratio);
  return ratios.empty() ? NAN : FindMedian(ratios);
}

std::array<double, 2> ScanSample::FindEdgeLevels() const
{
  const std::size_t edge = DivideRoundingUp(m_Width, 32);
  return { FindLevel(0.5, { { 0, edge } }), FindLevel(0.5, { { m_Width - edge, m_Width } }) };
}

std::string ScanSample::DescribeOtherKind() const
{
  const double high = FindLevel(0.98);
  const bool isFloat = m_Scan.GetPixelType().isFloat;
  if (m_Kind == ViewKind::Counts)
  {
    const bool areSmall = std::ranges::all_of(m_Views, [&](const Rows & view) {
      return FindShare([&](std::size_t pixel) { return view[pixel] > 20; }) < 0.01;
    });
    if (isFloat && areSmall && high < 0.01)
      return "are under a hundredth of the flats everywhere, so they seem to be corrected already. Give `transmission` "
             "or `line-integrals`";
    if (MeasureAir() < 0.1)
      return "are dark in the air columns. Choose columns that the sample never covers";
    return {};
  }
  // Beside a sample there is air, in which transmissions are highest and line integrals lowest.
  const auto [left, right] = FindEdgeLevels();
  const double low = FindLevel(0.02);
  if (m_Kind == ViewKind::Transmission)
  {
    if (FindLevel(0.5) > 2)
      return fmt::format("reach {:.4g}, but transmissions lie from 0 to about 1. Counts need flats or `air-columns`",
                         high);
    const double zeros = FindShare([&](std::size_t pixel) { return m_Views[0][pixel] <= 0; });
    if (!(std::fmax(left, right) > 0.05 * high) && (zeros > 0.02 || high > 1.5) && std::abs(high - 1) > 0.05)
      return "are about 0 at both edges and higher inside, as line integrals are. Give `line-integrals`";
    return {};
  }
  const double air = std::fmax(left, right);
  const bool isAirBrightest = std::fmin(left, right) > 0.9 * air && air - low > std::max(3 * (high - air), 0.01 * air);
  if (isAirBrightest && std::abs(air - 1) < 0.25)
    return "are about 1 at both edges and lower inside, as transmissions are. Give `transmission`";
  if (FindLevel(0.5) > 50 && (!m_Scan.GetContents().flats.empty() || isAirBrightest))
    return fmt::format("reach {:.4g}, and seem to be counts. Leave out `line-integrals`", high);
  return {};
}

void ScanSample::Verify() const
{
  if (const std::string other = m_Scan.GetOptions().Heeds(Statement::Levels) ? DescribeOtherKind() : ""; !other.empty())
    Fail(fmt::format("The views of '{}' {}, or `ignore` levels if they are what the options say.",
                     m_Scan.GetOptions().path, other));
  if (m_BadShare > 0.5)
    FailForBadPixels(m_Scan.GetOptions().path, m_BadShare, m_Kind);
}

std::vector<std::string> ScanSample::ListDoubts() const
{
  std::vector<std::string> doubts;
  const bool checksLevels = m_Scan.GetOptions().Heeds(Statement::Levels);
  if (m_Kind == ViewKind::LineIntegrals)
  {
    if (checksLevels && !m_Scan.GetPixelType().isFloat && FindLevel(0.02) > 50)
      doubts.emplace_back("The views are large integers throughout, as counts are, but are taken as line integrals.");
    return doubts;
  }
  const double saturation = m_Scan.GetSaturation()[0];
  const char * remedy = "They are interpolated, but the volume lacks the rays of any gap of over eight rows.";
  double inViews = 0;
  for (const Rows & view : m_Views)
    inViews += FindShare([&](std::size_t pixel) { return IsSaturated(view[pixel], saturation); }) /
               static_cast<double>(m_Views.size());
  const double inFlats = FindShare([&](std::size_t pixel) { return m_IsFlatSaturated[pixel]; });
  if (std::max(inViews, inFlats) > 0.001)
    doubts.push_back(fmt::format("In the {}, {:.2g}% of the pixels are saturated, or marked as a gap by that value. {}",
                                 inFlats > inViews * 1.01 ? "flats" : "views", 100 * std::max(inViews, inFlats),
                                 remedy));
  if (m_BadShare > std::max(inViews, inFlats) + 0.05)
    doubts.push_back(fmt::format("In the views, {:.0f}% of the pixels are bad. {}", 100 * m_BadShare, remedy));
  if (!checksLevels || (m_Kind == ViewKind::Counts && m_Scan.GetContents().flats.empty()))
    return doubts;
  // A holder can look like this too, but floats that are so dark are rarely counts.
  if (const auto [left, right] = FindEdgeLevels();
      m_Scan.GetPixelType().isFloat && std::fmax(left, right) < 0.15 * FindLevel(0.98))
    doubts.emplace_back("The views are darkest at both edges. If they are line integrals, give `line-integrals`.");
  if (const double air = MeasureAir(); air < 0.8)
    doubts.push_back(fmt::format(
      "The air columns have only {:.0f}% of the beam that other columns have. Does the sample cover them?", 100 * air));
  if (const double level = FindLevel(0.7); level > 1.2 && !m_Scan.GetOptions().airColumns)
    doubts.push_back(fmt::format(
      "The views are brighter than the flats, by a factor of {:.3g}. If the flux has changed, give `air-columns`.",
      level));
  return doubts;
}

} // namespace lamino
