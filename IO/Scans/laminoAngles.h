#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace lamino
{

enum class AngleUnit
{
  Degree,
  Radian
};

/** Angles as a file or a user states them. */
struct StatedAngles
{
  /** For messages, such as "'angles.csv'". */
  std::string name;
  std::vector<double> values;
  std::optional<AngleUnit> unit;
};

/** Where a scan's angles come from, if not from its own file, and how to take them. */
struct AngleOptions
{
  /** A text file with one angle per line, or a table. */
  std::string file;
  /** The table's column: a heading, or a number from 1. */
  std::string column;
  /** Even steps from the first value to the second, in `unit`. */
  std::optional<std::array<double, 2>> range;
  /** Whether the last view lies at the range's end, and not a step before it. */
  bool endpoint = false;
  /** Overrides the unit that a file states. With neither, angles are degrees. */
  std::optional<AngleUnit> unit;
  /** For a stage that turns the other way. */
  bool reverse = false;
};

/** The unit that `text` spells, such as "deg" or "Radians", if any. */
std::optional<AngleUnit> ParseAngleUnit(const std::string & text);

/** The angles of `options.range`. */
StatedAngles SpreadAngles(const AngleOptions & options, std::size_t views);

/** Throws unless there is a finite angle for each view and the unit is beyond doubt. */
std::vector<double> ToRadians(const StatedAngles & angles, const AngleOptions & options, std::size_t views);

/** Remarks on angles, in radians, that cover too little for a whole reconstruction. Empty without any. */
std::string DescribeMissingAngles(const std::vector<double> & angles);

} // namespace lamino
