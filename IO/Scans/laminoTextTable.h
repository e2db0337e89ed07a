// Tables of numbers as people and spreadsheets save them.
#pragma once

#include "laminoAngles.h"

#include <optional>
#include <string>
#include <vector>

namespace lamino::table
{

using Cells = std::vector<std::string>;

struct Line
{
  std::size_t number;
  std::string text;
};

struct Value
{
  double number;
  std::optional<AngleUnit> unit;
};

/** Without blank lines, and without rows of empty cells. */
std::vector<Line> SplitLines(const std::string & text);

/** A separator of ' ' is any run of blanks. Quotes protect separators. */
Cells SplitCells(const std::string & line, char separator);

/** A number with a decimal point or comma, and perhaps a unit behind it. */
std::optional<Value> ParseValue(std::string cell);

bool IsComment(const Line & line);

/** `heading` may be empty. `hasColumns` is as for Table. */
char ChooseSeparator(const std::vector<Line> & rows, const std::string & heading, bool hasColumns);

/** The rows of a file, from the first that holds a number, and what stands above them. */
struct Table
{
  /** Throws without any rows. With `hasColumns`, a line such as 1,5 is two numbers. */
  Table(const std::vector<Line> & lines, bool hasColumns);

  /** The headings of `count` columns, or none if they do not line up with those. */
  Cells GetHeadings(std::size_t count) const;

  std::vector<Line> rows;
  /** The last line above the rows, and the one before it. */
  std::string heading;
  std::string upperHeading;
  char separator;
};

/** A number without a unit. Throws for any other cell of `row`. */
double ParsePlainNumber(const Line & row, const std::string & cell);

} // namespace lamino::table
