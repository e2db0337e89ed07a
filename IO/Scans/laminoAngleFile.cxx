#include "laminoAngleFile.h"

#include "laminoAttempt.h"
#include "laminoText.h"
#include "laminoTextTable.h"

#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

#include <regex>

namespace lamino
{
namespace
{

using namespace table;

std::size_t ChooseColumn(const Cells & headings, const Cells & firstRow, const std::string & column)
{
  static const std::regex angle("angle|theta|\\bphi\\b|omega|\\brot|\\bdeg|\\brad(ians?)?\\b|\u00b0|\u03b8|\u03c6",
                                std::regex::icase);
  std::vector<std::size_t> numeric;
  std::vector<std::size_t> named;
  for (std::size_t index = 0; index < firstRow.size(); ++index)
  {
    const std::string heading = index < headings.size() ? headings[index].substr(0, 200) : "";
    if (!column.empty() &&
        (column == std::to_string(index + 1) || itksys::SystemTools::Strucmp(column.c_str(), heading.c_str()) == 0))
      return index;
    if (ParseValue(firstRow[index]))
      numeric.push_back(index);
    if (std::regex_search(heading, angle))
      named.push_back(index);
  }
  if (column.empty() && (numeric.size() == 1 || named.size() == 1))
    return named.size() == 1 ? named[0] : numeric[0];
  const std::string columns =
    fmt::format("{}", fmt::join(headings.empty() ? firstRow : headings, " | ")).substr(0, 200);
  Fail(column.empty()
         ? fmt::format(
             "any of its columns ({}) may hold the angles. Give `angles-column` with a heading, or a number from 1.",
             columns)
         : fmt::format("'{}' is none of its columns ({}).", column, columns));
}

std::optional<AngleUnit> FindUnit(const std::string & heading)
{
  static const std::regex word("[A-Za-z]+|\u00b0");
  const std::string text = heading.substr(0, 200);
  static const std::regex other(
    "(^|[^a-z])((m|u|\u00b5|milli|micro)(rad|deg)[a-z]*|gon|arc ?(min|sec)[a-z]*|turns|revs?)($|[^a-z])",
    std::regex::icase);
  if (std::regex_search(text, other))
    Fail(fmt::format("its heading '{}' names a unit other than degrees and radians.", text));
  std::optional<AngleUnit> unit;
  for (std::sregex_iterator match(text.begin(), text.end(), word); match != std::sregex_iterator() && !unit; ++match)
    unit = ParseAngleUnit(match->str());
  return unit;
}

StatedAngles Parse(const std::vector<Line> & lines, const std::string & column)
{
  const Table table(lines, !column.empty());
  const auto & [rows, heading, upperHeading, separator] = table;

  // Some programs write a vector as one row.
  const bool isOneRow = rows.size() == 1 && column.empty();
  Cells first = SplitCells(rows[0].text, separator);
  // An empty column of angles must not pass the job on to its neighbour.
  if (separator != ' ' && !isOneRow && rows[0].text.contains(separator))
    first.resize(std::max(first.size(), SplitCells(heading, separator).size()));
  const Cells headings = isOneRow ? Cells{ heading } : table.GetHeadings(first.size());
  const std::size_t chosen = isOneRow ? 0 : ChooseColumn(headings, first, column);

  StatedAngles angles{ {}, {}, headings.empty() ? std::nullopt : FindUnit(headings[chosen]) };
  for (const Line & row : rows)
  {
    const Cells cells = SplitCells(row.text, separator);
    if (cells.size() > std::max(first.size(), headings.size()))
      Fail(fmt::format("line {} has {} columns, but line {} has {}.", row.number, cells.size(), rows[0].number,
                       first.size()));
    for (std::size_t index = chosen; index < (isOneRow ? cells.size() : chosen + 1); ++index)
    {
      const auto value = index < cells.size() ? ParseValue(cells[index]) : std::nullopt;
      if (!value || (value->unit && angles.unit && value->unit != angles.unit))
        Fail(fmt::format("line {} is '{}', which gives no angle{}.", row.number, Trim(row.text).substr(0, 100),
                         value ? " in the unit of the others" : ""));
      angles.values.push_back(value->number);
      angles.unit = value->unit ? value->unit : angles.unit;
    }
  }
  return angles;
}

} // namespace

StatedAngles ReadAngleFile(const std::string & fileName, const std::string & column)
{
  StatedAngles angles =
    Attempt("read the angles in", fileName, [&] { return Parse(SplitLines(ReadTextFile(fileName)), column); });
  angles.name = "'" + Abridge(fileName) + "'";
  return angles;
}

} // namespace lamino
