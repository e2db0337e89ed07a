#include "laminoScanSurvey.h"

#include "laminoArithmetic.h"
#include "laminoScanContents.h"
#include "laminoScanSample.h"
#include "laminoStageMotion.h"

#include <fmt/core.h>

#include <set>

namespace lamino
{
namespace
{

ScanSurvey::Levels Measure(const FrameSource<float>::Pointer & source,
                           const char * what,
                           std::vector<std::string> & notes)
{
  ScanSurvey::Levels levels;
  if (!source)
    return levels;
  source->UpdateOutputInformation();
  auto region = source->GetOutput()->GetLargestPossibleRegion();
  const long last = region.GetUpperIndex()[2];
  double sum = 0;
  std::size_t finite = 0;
  const std::set<long> frames{ 0, last / 2, last };
  for (const long frame : frames)
  {
    region.SetIndex(2, frame);
    region.SetSize(2, 1);
    source->GetOutput()->SetRequestedRegion(region);
    source->Update();
    const float * pixels = source->GetOutput()->GetBufferPointer();
    if (std::string_view(what) != "darks" &&
        std::all_of(pixels, pixels + region.GetNumberOfPixels(), [](float value) { return value == 0; }))
      notes.push_back(fmt::format("Frame {} of the {} is all zeros.", frame, what));
    std::for_each_n(pixels, region.GetNumberOfPixels(), [&](double value) {
      if (!std::isfinite(value))
        return;
      levels.lowest = std::fmin(levels.lowest, value);
      levels.highest = std::fmax(levels.highest, value);
      sum += value;
      ++finite;
    });
  }
  levels.mean = sum / static_cast<double>(finite);
  const std::size_t pixels = frames.size() * region.GetNumberOfPixels();
  if (const std::size_t count = pixels - finite; count > pixels / 1000)
    notes.push_back(fmt::format("In the {}, {:.2g}% of the pixels are not finite.", what,
                                100 * static_cast<double>(count) / static_cast<double>(pixels)));
  return levels;
}

} // namespace

ScanSurvey::ScanSurvey(const Scan & scan)
  : notes(scan.GetContents().notes)
{
  try
  {
    const auto stored = scan.ReadStoredAngles();
    const StageMotion motion(scan, stored);
    for (const auto & remarks : { motion.GetNotes(), motion.GetWarnings() })
      notes.insert(notes.end(), remarks.begin(), remarks.end());
    angles = TakeEvery(stored, scan.GetOptions().viewStep);
    if (const std::string wedge = DescribeMissingAngles(angles); !wedge.empty())
      notes.push_back(wedge);
  }
  catch (const itk::ExceptionObject & error)
  {
    notes.emplace_back(error.GetDescription());
  }
  views = Measure(scan.ReadViews(), "views", notes);
  flats = Measure(scan.ReadFlats(), "flats", notes);
  darks = Measure(scan.ReadDarks(), "darks", notes);
  if (!scan.ReadFlats())
    notes.emplace_back(
      "There are no flats. Give `flats`, `air-columns`, or for corrected data `transmission` or `line-integrals`.");
  else if (!scan.ReadDarks())
    notes.emplace_back("There are no darks, so the dark is zero.");
  if (flats.mean <= darks.mean)
    notes.emplace_back("The flats are no brighter than the darks. Are they swapped?");
  if (views.lowest == views.highest)
    notes.emplace_back("The views are blank.");
  for (const auto & doubts : { scan.GetContents().warnings, ScanSample(scan, ViewKind::Counts).ListDoubts() })
    notes.insert(notes.end(), doubts.begin(), doubts.end());
}

} // namespace lamino
