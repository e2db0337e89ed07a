#include "laminoOpenBeam.h"

#include "laminoError.h"
#include "laminoMedian.h"
#include "laminoStatistics.h"
#include "laminoTransfer.h"
#include "laminoViewBatches.h"

#include <fmt/core.h>

#include <cfloat>
#include <numeric>

namespace lamino
{
namespace
{

/** The `limits` of mark_defects. They follow the detector's own spread, so that uneven gain is left to the flats. */
cl_float4 ChooseLimits(const std::vector<cl_float4> & samples)
{
  const auto findHigh = [&](std::size_t component, double fraction) {
    std::vector<float> values{ 0 };
    for (const cl_float4 & sample : samples)
      if (sample.s[0] < 0.9F && std::isfinite(sample.s[component]))
        values.push_back(sample.s[component]);
    return FindQuantile(values, fraction);
  };
  // Each is five standard deviations of a normal distribution. The second holds among many defects.
  const auto findLimit = [&](std::size_t component) {
    return std::min(2.2F * findHigh(component, 0.98), 3.1F * findHigh(component, 0.9));
  };
  return { { std::max(findLimit(0), 0.1F), std::max(findLimit(1), 0.01F), 0.001F * findHigh(2, 0.98), 0 } };
}

/** Appends 1 for each dark that saw no beam, and NaN for the others. `levels` are the means of one row, with NaN for
 * the darks that are not on offer, and `bright` is that of the brightest flat. */
void ChooseUnlit(const std::vector<float> & levels, float bright, std::vector<float> & scales)
{
  float usual = NAN;
  for (const float level : levels)
    usual = level == 0 ? usual : std::fmin(usual, level);
  // Zeros are a photon counter's darks, unless they are few beside faint ones. Then they are lost frames.
  const auto zeros = std::ranges::count(levels, 0);
  const auto faint = std::ranges::count_if(levels, [&](float level) { return level != 0 && level < 0.15F * bright; });
  const bool areZerosLost = zeros > 0 && zeros <= faint && usual > 0.01F * bright;
  if (zeros > 0 && !areZerosLost)
    usual = std::fmin(usual, 0.0F);
  for (const float level : levels)
    scales.push_back(
      std::isnan(level) || (areZerosLost && level == 0) || level > usual + 0.01F * std::fabs(bright - usual) ? NAN : 1);
}

/** The `darkScales` of average_references, from the means of each frame's rows. */
std::vector<float> ChooseDarks(const std::vector<float> & flatMeans,
                               const std::vector<float> & darkMeans,
                               std::size_t rows,
                               const std::vector<bool> & isDarkOfFlats,
                               std::size_t choices)
{
  std::vector<float> scales;
  std::vector<float> levels(darkMeans.size() / rows);
  for (std::size_t row = 0; row < rows; ++row)
  {
    float bright = NAN;
    for (std::size_t index = row; index < flatMeans.size(); index += rows)
      bright = std::fmax(bright, flatMeans[index]);
    for (std::size_t choice = 0; choice < choices; ++choice)
    {
      for (std::size_t dark = 0; dark < levels.size(); ++dark)
        levels[dark] = choices == 1 || isDarkOfFlats[dark] == (choice == 1) ? darkMeans[dark * rows + row] : NAN;
      ChooseUnlit(levels, bright, scales);
    }
  }
  return scales;
}

} // namespace

void VerifyExposures(const std::vector<double> & exposures, std::size_t count, const char * what)
{
  if (!exposures.empty() && exposures.size() != count)
    Fail(fmt::format("There are {} exposures for {} {}.", exposures.size(), count, what));
  for (const double exposure : exposures)
    if (!(exposure >= 1e-12 && exposure <= 1e12))
      Fail(fmt::format("One of the {} has an exposure of {} times the usual one, but needs one from 1e-12 to 1e12.",
                       what, exposure));
}

OpenBeam::OpenBeam(const Device::Pointer & device,
                   const std::type_info & pixel,
                   const std::array<std::size_t, 2> & frame,
                   const Stack & flats,
                   const std::vector<double> & flatTimes,
                   const Stack & darks,
                   const Exposures & exposures,
                   double saturation)
{
  VerifyExposures(exposures.flats, flats.count, "flats");
  std::vector<float> flatScales(flats.count, 1);
  std::ranges::transform(exposures.flats, flatScales.begin(), [](double exposure) { return 1 / exposure; });
  const auto & marks = exposures.isDarkOfFlats;
  const auto marked = static_cast<std::size_t>(std::ranges::count(marks, true));
  if (marked > 0 && (marks.size() != darks.count || marked == darks.count))
    Fail(fmt::format("{} of {} darks are marked as the flats', but there are {}, and the views need one too.", marked,
                     marks.size(), darks.count));
  const std::size_t darkChoices = (darks.count > 0 ? 1 : 0) + (marked > 0 ? 1 : 0);

  const std::vector<double> times = flatTimes.empty() ? std::vector<double>(flats.count) : flatTimes;
  if (times.size() != flats.count)
    Fail(fmt::format("There are {} times for {} flats.", times.size(), flats.count));
  std::vector<cl_int> starts;
  for (std::size_t flat = 0; flat < times.size(); ++flat)
  {
    if (!std::isfinite(times[flat]) || (flat > 0 && times[flat] < times[flat - 1]))
      Fail(fmt::format("The time of flat {} is {}, but the times must be finite and in order.", flat, times[flat]));
    if (flat == 0 || times[flat] > times[flat - 1])
    {
      starts.push_back(ToInt(flat));
      m_Times.push_back(times[flat]);
    }
  }
  starts.push_back(ToInt(flats.count));

  const cl_ulong frameSize = frame[0] * frame[1];
  m_Dark = Buffer(device, frameSize * sizeof(float));
  m_Ranges = Buffer(device, m_Times.size() * frameSize * sizeof(float));
  const auto source = ProgramSource::Library("OpenBeam.cl")
                        .DefineType("REFERENCE", pixel)
                        .DefineFloat("SATURATION", std::fmin(saturation, FLT_MAX));
  const std::size_t rowBytes = frame[0] * (flats.count + darks.count) * sizeof(float);
  const std::size_t perBand =
    EvenPartSize(frame[1], std::max<std::size_t>(GetBatchBytes(device->GetInfo()) / rowBytes, 1));
  for (std::size_t first = 0; first < frame[1]; first += perBand)
  {
    const std::size_t rows = std::min(perBand, frame[1] - first);
    const cl_ulong bandSize = frame[0] * rows;
    const Buffer flatBand = flats.fetch(first, rows);
    const Buffer darkBand = darks.count > 0 ? darks.fetch(first, rows) : Buffer();
    const auto averageRows = [&](const Buffer & band, std::size_t count) {
      const Buffer means(device, rows * count * sizeof(float));
      Kernel(device, source, "average_rows")
        .Run({ rows * count }, band, ToInt(frame[0]), cl_ulong{ rows * count }, means);
      return DownloadTable<float>(means);
    };
    const Buffer darkScales =
      darks.count == 0 ? Buffer()
                       : UploadTable(device, ChooseDarks(averageRows(flatBand, flats.count),
                                                         averageRows(darkBand, darks.count), rows, marks, darkChoices));
    Kernel(device, source, "average_references")
      .Run({ bandSize }, flatBand, UploadTable(device, flatScales), UploadTable(device, starts), ToInt(m_Times.size()),
           darkBand, darkScales, ToInt(darks.count), ToInt(darkChoices), ToInt(frame[0]), bandSize,
           cl_ulong{ frame[0] * first }, frameSize, m_Dark, m_Ranges);
  }
  MarkDefects(source, frame);
}

void OpenBeam::MarkDefects(const ProgramSource & source, const std::array<std::size_t, 2> & frame) const
{
  const Device::Pointer & device = m_Dark.GetDevice();
  const auto median = MakeMedian(PixelType::Of<float>(), PixelType::Of<float>(), { 2, 2, 0 });
  const auto smooth = [&](const Buffer & frames, std::size_t count) {
    const Extent size{ frame[0], frame[1], count };
    return median.apply(frames, { size, size, {} });
  };
  const Buffer usualRanges = smooth(m_Ranges, m_Times.size());
  const Buffer usualDark = smooth(m_Dark, 1);

  constexpr std::size_t enoughSamples = 1U << 15U;
  const cl_ulong frameSize = frame[0] * frame[1];
  const cl_ulong pixels = m_Times.size() * frameSize;
  cl_ulong step = pixels / enoughSamples + 1;
  // Otherwise the samples would lie in a few columns.
  while (std::gcd(step, frame[0]) != 1)
    ++step;
  const cl_ulong count = pixels / step;
  const Buffer samples(device, count * sizeof(cl_float4));
  Kernel(device, source, "sample_deviations")
    .Run({ count }, m_Ranges, usualRanges, m_Dark, usualDark, frameSize, step, count, samples);
  Kernel(device, source, "mark_defects")
    .Run({ pixels }, m_Ranges, usualRanges, m_Dark, usualDark, frameSize, ToInt(frame[0]), pixels,
         ChooseLimits(DownloadTable<cl_float4>(samples)));
}

double OpenBeam::Locate(double time) const
{
  const auto next = std::ranges::upper_bound(m_Times, time);
  if (next == m_Times.begin())
    return 0;
  const auto previous = static_cast<double>(next - m_Times.begin() - 1);
  return next == m_Times.end() ? previous : previous + (time - next[-1]) / (next[0] - next[-1]);
}

} // namespace lamino
