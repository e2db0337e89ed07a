#include "laminoScan.h"

#include "laminoAngleFile.h"
#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoFrameEdits.h"
#include "laminoScanContents.h"
#include "laminoScanExposures.h"
#include "laminoShiftFile.h"
#include "laminoStageMotion.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

ScanOptions VerifyOptions(const ScanOptions & options)
{
  const AngleOptions & angles = options.angles;
  VerifyAngleOptions(angles, options.beam);
  if (!options.anglesPath.empty() && (!angles.file.empty() || angles.range || !options.beam.vectors.empty()))
    Fail("Give only one of `angles`, `angle-range`, `angles-path` and `vectors`.");
  if (options.pixelHeight && !options.pixelSize)
    Fail("A pixel's height needs its width. Give both in `pixel-size`.");
  if (options.viewStep == 0)
    Fail("The view step must be at least 1.");
  return options;
}

ScanOptions::Range Choose(const std::optional<ScanOptions::Range> & range, std::size_t size, const char * what)
{
  const auto [first, end] = range.value_or(ScanOptions::Range{ 0, size });
  if (first >= end || end > size)
    Fail(fmt::format("The {} {},{} are no range within the detector's 0,{}. The second number is one past the last.",
                     what, first, end, size));
  return { first, end };
}

itk::ImageRegion<2> MakeWindow(const ScanOptions::Range & columns, const ScanOptions::Range & rows)
{
  return { { { static_cast<long>(columns[0]), static_cast<long>(rows[0]) } },
           { { columns[1] - columns[0], rows[1] - rows[0] } } };
}

Frames ThinFrames(const Frames & frames, std::size_t step)
{
  return { frames.reader, TakeEvery(frames.indices, step) };
}

std::vector<std::pair<const char *, Frames>> ListParts(const ScanContents & contents)
{
  std::vector<std::pair<const char *, Frames>> parts{ { "views", contents.views } };
  for (const FlatSet & set : contents.flats)
    parts.emplace_back("flats", set.frames);
  if (!contents.darks.indices.empty())
    parts.emplace_back("darks", contents.darks);
  return parts;
}

double GetLargestValue(const PixelType & type)
{
  return type.isFloat ? HUGE_VAL : std::ldexp(1, static_cast<int>(8 * type.bytes) - (type.isSigned ? 1 : 0)) - 1;
}

ScanOptions OptionsFor(const std::string & path)
{
  ScanOptions options;
  options.path = path;
  return options;
}

} // namespace

const std::map<std::string, Statement> & GetStatementsByName()
{
  static const std::map<std::string, Statement> statements{
    { "exposures", Statement::Exposures }, { "current", Statement::Current },
    { "flips", Statement::Flips },         { "translations", Statement::Translations },
    { "distances", Statement::Distances }, { "pixel-size", Statement::PixelSize },
    { "levels", Statement::Levels }
  };
  return statements;
}

Scan::Scan(const std::string & path)
  : Scan(OptionsFor(path))
{}

Scan::Scan(const ScanOptions & options)
  : m_Options(VerifyOptions(options))
  , m_Contents(std::make_shared<ScanContents>(OpenScanContents(options)))
  , m_ChosenViews(m_Contents->views)
{
  VerifyFrames();
  const auto size = GetStoredSize();
  m_Window = MakeWindow(Choose(options.columns, size[0], "columns"), Choose(options.rows, size[1], "rows"));
  ChoosePixelSize();
  ChooseBeam();
  m_Exposures = WorkOutExposures(*m_Contents);
  if (options.airColumns)
    UseAirAsFlat();
  if (const auto & mask = m_Contents->instrument.pixelMask)
  {
    // A pixel without a flat is bad in every view, which spares the views the work.
    for (FlatSet & set : m_Contents->flats)
      set.frames.reader = OpenMaskedFrames(set.frames.reader, mask);
    if (m_Contents->flats.empty())
      m_Contents->views.reader = OpenMaskedFrames(m_Contents->views.reader, mask);
  }
  m_ChosenViews = ThinFrames(m_Contents->views, options.viewStep);
  if (!m_Contents->gap.empty())
    m_Contents->notes.push_back(m_Contents->gap);
}

Scan Scan::Thin(std::size_t step) const
{
  Scan thinned = *this;
  thinned.m_Options.viewStep *= step;
  thinned.m_ChosenViews = ThinFrames(m_ChosenViews, step);
  return thinned;
}

itk::Size<3> Scan::GetStoredSize() const
{
  auto size = m_Contents->views.reader->GetHeader().size;
  size[2] = m_Contents->views.indices.size();
  return size;
}

itk::ImageRegion<3> Scan::GetRegion() const
{
  return { { { m_Window.GetIndex(0), m_Window.GetIndex(1), 0 } },
           { { m_Window.GetSize(0), m_Window.GetSize(1), m_ChosenViews.indices.size() } } };
}

void Scan::VerifyFrames() const
{
  const auto size = GetStoredSize();
  if (itk::ImageRegion<3>(size).GetNumberOfPixels() == 0)
    Fail(fmt::format("{} has {} views of {} x {} pixels, but needs at least one view, row and column.",
                     m_Contents->views.reader->GetHeader().name, size[2], size[0], size[1]));
  for (const auto & [what, frames] : ListParts(*m_Contents))
  {
    const auto & header = frames.reader->GetHeader();
    if (header.size[0] != size[0] || header.size[1] != size[1])
      Fail(fmt::format("The {} are {} x {} pixels, but the views are {} x {}. They come from {}.", what, header.size[0],
                       header.size[1], size[0], size[1], header.name));
    frames.reader->VerifyStored(frames.indices);
  }
}

void Scan::ChoosePixelSize()
{
  const bool isStated = m_Contents->pixelSize && m_Options.Heeds(Statement::PixelSize);
  m_HasPixelSize = m_Options.pixelSize || isStated;
  if (m_Options.pixelSize)
    m_Spacing = { *m_Options.pixelSize, m_Options.pixelHeight.value_or(*m_Options.pixelSize) };
  else if (isStated)
  {
    const auto [width, height] = *m_Contents->pixelSize;
    // Files round their numbers, and the height of a single row means nothing.
    m_Spacing = { width, std::abs(height / width - 1) > 1e-4 && GetStoredSize()[1] > 1 ? height : width };
  }
  for (const double size : m_Spacing)
    if (!(size >= 1e-9 && size <= 1e9))
      Fail(fmt::format("The pixel size is {} mm, but must be from 1e-9 to 1e9.", size));
  if (std::max(m_Spacing[0], m_Spacing[1]) > 100 * std::min(m_Spacing[0], m_Spacing[1]))
    Fail(fmt::format("The pixels are {:g} x {:g} mm, but one side may be at most 100 times the other. Give the right "
                     "`pixel-size`, with a decimal point.",
                     m_Spacing[0], m_Spacing[1]));
}

void Scan::ChooseBeam()
{
  const Instrument & stated = m_Contents->instrument;
  const bool isAtSample = !m_Options.pixelSize && stated.isPixelSizeAtSample;
  m_Cone = m_Options.beam.GetCone();
  if (!m_Cone && m_Options.beam.vectors.empty() && stated.sourceDistance && stated.detectorDistance)
  {
    const ConeBeam cone{ *stated.sourceDistance, *stated.sourceDistance + *stated.detectorDistance };
    const double magnification = cone.sourceToDetector / cone.sourceToAxis;
    const std::string where =
      fmt::format("'{}' puts the source {:g} mm before the sample, and the detector {:g} mm behind it", m_Options.path,
                  *stated.sourceDistance, *stated.detectorDistance);
    // No X-ray detector is so wide that a source 20 m away makes a cone of its own.
    if (!m_HasPixelSize && cone.sourceToDetector < 20e3)
      Fail(where + ". That needs the detector's `pixel-size`, or `ignore` distances for a parallel beam.");
    // Parallel rays misplace a point at the radius r by up to r * r / 2 over the source's distance.
    const double radius = std::max(static_cast<double>(GetStoredSize()[0]) * m_Spacing[0],
                                   static_cast<double>(GetStoredSize()[1]) * m_Spacing[1]) /
                          2;
    const double misplacement = radius * radius / 2 / (isAtSample ? cone.sourceToAxis : cone.sourceToDetector);
    if (m_HasPixelSize && misplacement > 0.5 * std::min(m_Spacing[0], m_Spacing[1]))
    {
      m_Cone = cone;
      m_Contents->notes.push_back(where + ", so the beam is a cone.");
    }
    else
    {
      m_ParallelMagnification = magnification;
      if (m_HasPixelSize && !m_Options.pixelSize && !isAtSample)
        for (double & size : m_Spacing)
          size /= magnification;
    }
  }
  if (m_Cone && m_HasPixelSize && isAtSample && m_Cone->sourceToAxis > 0 && m_Cone->sourceToDetector > 0)
    for (double & size : m_Spacing)
      size *= m_Cone->sourceToDetector / m_Cone->sourceToAxis;
}

std::array<double, 2> Scan::GetSaturation() const
{
  const double stated = m_Contents->instrument.saturation.value_or(HUGE_VAL);
  const double ofViews = std::min(stated, GetLargestValue(GetPixelType()));
  if (m_Contents->flats.empty())
    return { ofViews, ofViews };
  // Flats that were saved as floats still come from the views' detector.
  const PixelType type = m_Contents->flats[0].frames.reader->GetHeader().type;
  return { ofViews, type.isFloat ? ofViews : std::min(stated, GetLargestValue(type)) };
}

Exposures Scan::GetExposures() const
{
  return { TakeEvery(m_Exposures.views, m_Options.viewStep), m_Exposures.flats, m_Exposures.isDarkOfFlats };
}

void Scan::UseAirAsFlat()
{
  const auto size = GetStoredSize();
  const auto air = MakeWindow(Choose(m_Options.airColumns, size[0], "air columns"), { 0, size[1] });
  if (!m_Contents->flats.empty())
    return;
  const double saturation = GetSaturation()[0];
  constexpr std::size_t enoughPixels = 1U << 20U;
  const Frames views = ThinFrames(m_Contents->views, DivideRoundingUp(size[2] * air.GetNumberOfPixels(), enoughPixels));
  const auto load = [=](void * flat) {
    std::vector<float> pixels(air.GetNumberOfPixels() * views.indices.size());
    views.reader->Read({ views.indices, air, PixelType::Of<float>(), pixels.data() });
    double sum = 0;
    double count = 0;
    for (const float pixel : pixels)
      if (pixel > 0 && pixel < saturation)
      {
        sum += pixel;
        ++count;
      }
    std::fill_n(static_cast<float *>(flat), size[0] * size[1], static_cast<float>(sum / count));
  };
  m_Contents->flats = { { Frames::All(OpenFramesInMemory(
                            { "the air columns", { { size[0], size[1], 1 } }, PixelType::Of<float>(), {} }, load)),
                          0 } };
}

std::vector<double> Scan::ReadAngles() const
{
  const auto angles = ReadStoredAngles();
  StageMotion(*this, angles).VerifyStill();
  return TakeEvery(angles, m_Options.viewStep);
}

std::vector<double> Scan::ReadStoredAngles() const
{
  const AngleOptions & options = m_Options.angles;
  const std::size_t views = GetStoredSize()[2];
  if (views == 1 && GetStoredSize()[1] > 1 && !m_Contents->readAngles)
    Fail(fmt::format("'{}' is a single image. If its rows are views, give `sinogram`.", m_Options.path));
  if (options.range && !m_Contents->gap.empty())
    Fail(m_Contents->gap + " Even steps would give its views wrong angles, so list them with `angles`.");
  if (!options.range && options.file.empty() && !m_Contents->readAngles)
    Fail(fmt::format(
      "'{}' has no angles. Give `angle-range` or `angles`, or name their dataset in an HDF5 file with `angles-path`.",
      m_Options.path));
  const StatedAngles stated =
    options.range ? SpreadAngles(options, views)
                  : (options.file.empty() ? m_Contents->readAngles() : ReadAngleFile(options.file, options.column));
  if (stated.values.size() != views && !m_Contents->gap.empty())
    Fail(fmt::format("{} That leaves {} views for {} angles.", m_Contents->gap, views, stated.values.size()));
  return ToRadians(stated, options, views);
}

std::vector<Shift> Scan::ReadShifts() const
{
  return lamino::ReadShifts(m_Options.beam, GetStoredSize()[2]);
}

FrameSource<float>::Pointer Scan::ReadFlats(const std::optional<itk::ImageRegion<2>> & window) const
{
  std::vector<Frames> parts;
  for (const FlatSet & set : m_Contents->flats)
    parts.push_back(set.frames);
  return parts.empty() ? nullptr : FrameSource<float>::New(parts, window.value_or(m_Window), m_Spacing);
}

FrameSource<float>::Pointer Scan::ReadDarks(const std::optional<itk::ImageRegion<2>> & window) const
{
  return m_Contents->darks.indices.empty()
           ? nullptr
           : FrameSource<float>::New({ m_Contents->darks }, window.value_or(m_Window), m_Spacing);
}

std::vector<double> Scan::GetFlatTimes() const
{
  std::vector<double> times;
  for (const FlatSet & set : m_Contents->flats)
    times.insert(times.end(), set.frames.indices.size(),
                 (static_cast<double>(set.viewsBefore) - 0.5) / static_cast<double>(m_Options.viewStep));
  return times;
}

std::set<std::filesystem::path> Scan::ListFiles() const
{
  std::set<std::filesystem::path> files{ m_Options.path,       m_Options.flats,       m_Options.flatsAfter,
                                         m_Options.darks,      m_Options.angles.file, m_Options.beam.vectors,
                                         m_Options.beam.shifts };
  for (const auto & [what, frames] : ListParts(*m_Contents))
    files.insert(frames.reader->GetHeader().files.begin(), frames.reader->GetHeader().files.end());
  if (m_Contents->listOtherFiles)
    for (const auto & file : m_Contents->listOtherFiles())
      files.insert(file);
  return files;
}

std::size_t Scan::GetResidentBytes() const
{
  std::set<FrameReader::Pointer> readers;
  std::size_t bytes = 0;
  for (const auto & [what, frames] : ListParts(*m_Contents))
    bytes += readers.insert(frames.reader).second ? frames.reader->GetHeader().residentBytes : 0;
  return bytes;
}

bool Scan::UsesFile(const std::filesystem::path & path) const
{
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored))
    return false;
  const auto files = ListFiles();
  return std::ranges::any_of(files, [&](const auto & file) {
    return std::filesystem::equivalent(file, path, ignored) ||
           std::filesystem::equivalent(file.parent_path(), path, ignored);
  });
}

void Scan::VerifyNotReplacedBy(const std::string & output) const
{
  if (UsesFile(output))
    Fail(fmt::format("The output '{}' is the scan itself, or a part of it.", output));
}

} // namespace lamino
