#pragma once

#include "laminoScan.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** What a look at a scan's angles and a few of its frames shows. */
struct ScanSurvey
{
  /** Of the finite pixels in the first, middle and last frame. NaN without any. */
  struct Levels
  {
    double lowest = NAN;
    double mean = NAN;
    double highest = NAN;
  };

  /** Missing or doubtful angles become a note. */
  explicit ScanSurvey(const Scan & scan);

  /** In radians. Empty if they cannot be used. */
  std::vector<double> angles;
  Levels views;
  Levels flats;
  Levels darks;
  /** The scan's own notes, and those from the survey. */
  std::vector<std::string> notes;
};

} // namespace lamino
#pragma GCC visibility pop
