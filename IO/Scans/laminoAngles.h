#pragma once

#include "laminoScanOptions.h"

namespace lamino
{

/** Angles as a file or a user states them. */
struct StatedAngles
{
  /** For messages, such as "'angles.csv'". */
  std::string name;
  std::vector<double> values;
  std::optional<AngleUnit> unit;
};

/** Throws for options that contradict each other. */
void VerifyAngleOptions(const AngleOptions & angles, const BeamOptions & beam);

/** The unit that `text` spells, such as "deg" or "Radians", if any. */
std::optional<AngleUnit> ParseAngleUnit(const std::string & text);

/** The angles of `options.range`. */
StatedAngles SpreadAngles(const AngleOptions & options, std::size_t views);

/** Throws unless there is a finite angle for each view and the unit is beyond doubt. */
std::vector<double> ToRadians(const StatedAngles & angles, const AngleOptions & options, std::size_t views);

/** Remarks on angles, in radians, that cover too little for a whole reconstruction. Empty without any. */
std::string DescribeMissingAngles(const std::vector<double> & angles);

} // namespace lamino
