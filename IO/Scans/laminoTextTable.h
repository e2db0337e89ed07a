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

bool HoldsANumber(const Line & line);

char ChooseSeparator(const std::vector<Line> & rows, const std::string & heading, const std::string & column);

} // namespace lamino::table
