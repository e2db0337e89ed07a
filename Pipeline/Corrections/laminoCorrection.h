#pragma once

#include "laminoCorrectedScan.h"
#include "laminoOptionTable.h"
#include "laminoRegistry.h"

namespace lamino
{

/** The sizes that a correction's memory follows from. */
struct CorrectionSizes
{
  const DeviceInfo & device;
  /** The columns and rows that are read, and all views. */
  itk::Size<3> stack;
  std::size_t frameBytes;
  /** What all steps take for a batch of whole views. */
  std::size_t batchBytes;
};

/** One step from line integrals to better ones, with what it asks of the pipeline around it. */
struct Correction
{
  DeviceImageFilter<ProjectionImage>::Pointer filter;
  /** The columns and rows that it reads on each side of a pixel, and the views that it adds to a batch. */
  itk::Size<2> reach{};
  std::size_t extraViews = 0;
  bool needsAllRows = false;
  /** It reads all views once before its first result. */
  bool hasOwnPass = false;
  /** A look at where the sample lies can do without it. */
  bool onlyRemovesBlemishes = false;
  /** The copies of a batch that it holds, and its counters for each row of the scan. */
  std::size_t copies = 0;
  std::size_t bytesPerRow = 0;
  /** These three are optional: any other memory, what it changed, and a sentence for the summary. */
  std::function<void(const CorrectionSizes &, CorrectionNeeds &)> addNeeds = {};
  std::function<void(BadPixelReport &)> report = {};
  std::string note = {};
};

struct CorrectionKind
{
  /** Its place in the pipeline. */
  using Key = int;

  OptionTable (*listOptions)(CorrectionOptions &);
  /** Without a filter unless the options ask for it. */
  Correction (*make)(const CorrectedScan &);
};

} // namespace lamino
