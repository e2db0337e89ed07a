#include "laminoAngleFile.h"

#include "laminoAttempt.h"
#include "laminoText.h"

#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

#include <cmath>
#include <regex>

namespace lamino
{
namespace
{

using Cells = std::vector<std::string>;

struct Line
{
  std::size_t number;
  std::string text;
};

/** Without blank lines, and without rows of empty cells. */
std::vector<Line> SplitLines(const std::string & text)
{
  std::vector<Line> lines;
  std::size_t number = 0;
  for (std::size_t start = 0; start < text.size();)
  {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string line = text.substr(start, end - start);
    ++number;
    // Such a line would vanish as a comment.
    static const std::regex spreadsheetError(R"(^\s*(#N/?[AVD]|#[A-Z/0]+[!?])\s*($|[-,;.\d]))");
    std::smatch error;
    if (const std::string head = line.substr(0, 64); std::regex_search(head, error, spreadsheetError))
      Fail(fmt::format("line {} has '{}', which is no number.", number, error.str(1)));
    if (line.find_first_not_of(" \t,;\"") != std::string::npos)
      lines.push_back({ number, line });
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

/** A separator of ' ' is any run of blanks. Quotes protect separators. */
Cells SplitCells(const std::string & line, char separator)
{
  Cells cells(1);
  bool isQuoted = false;
  for (const char letter : separator == ' ' ? Trim(line) : line)
    if (letter == '"')
      isQuoted = !isQuoted;
    else if (isQuoted || letter != separator)
      cells.back() += letter;
    else if (separator != ' ' || !cells.back().empty())
      cells.emplace_back();
  std::transform(cells.begin(), cells.end(), cells.begin(), Trim);
  while (cells.size() > 1 && cells.back().empty())
    cells.pop_back();
  return cells;
}

struct Value
{
  double number;
  std::optional<AngleUnit> unit;
};

/** A number with a decimal point or comma, and perhaps a unit behind it. */
std::optional<Value> ParseValue(std::string cell)
{
  std::replace(cell.begin(), cell.end(), ',', '.');
  itksys::SystemTools::ReplaceString(cell, "\u2212", "-");
  const auto [number, rest] = ParseLeadingNumber(cell);
  const auto unit = ParseAngleUnit(rest);
  return number && (rest.empty() || unit) ? std::optional(Value{ *number, unit }) : std::nullopt;
}

bool IsComment(const Line & line)
{
  return Trim(line.text)[0] == '#';
}

bool HoldsANumber(const Line & line)
{
  std::string text = line.text;
  std::replace_if(
    text.begin(), text.end(), [](char letter) { return letter == ';' || letter == ',' || letter == '\t'; }, '\n');
  const Cells cells = SplitCells(text, '\n');
  const Cells words = SplitCells(cells[0], ' ');
  const auto isNumber = [](const std::string & cell) { return ParseValue(cell).has_value(); };
  // Any other text before a number is a title.
  const bool isFileAndNumber = words.size() > 1 && words[0].find('.') != std::string::npos && isNumber(words[1]);
  return !IsComment(line) && (std::any_of(cells.begin(), cells.end(), isNumber) ||
                              (words.size() > 1 && isNumber(words[0])) || isFileAndNumber);
}

/** Whether the commas in rows without any other separator part columns. Otherwise they are decimal commas. */
bool AreCommasSeparators(const std::vector<Line> & rows, const std::string & heading, const std::string & column)
{
  std::vector<Cells> pairs;
  for (const Line & row : rows)
  {
    const Cells cells = SplitCells(row.text, ',');
    if (cells.size() > 2 || (cells.size() == 2 && (row.text.find_first_of(".\"") != std::string::npos ||
                                                   row.text.find(", ") != std::string::npos || !ParseValue(row.text))))
      return true;
    if (cells.size() == 2)
      pairs.push_back(cells);
  }
  if (pairs.size() < rows.size())
    return pairs.empty();

  // Each row is two whole numbers.
  const Cells headings = SplitCells(heading, ',');
  if (!column.empty() || (headings.size() == 2 && heading.find_first_of("0123456789") == std::string::npos))
    return true;
  bool counts = true;
  bool varies = false;
  bool isPadded = false;
  for (std::size_t row = 0; row < pairs.size(); ++row)
  {
    counts = counts && ParseLeadingNumber(pairs[row][0]).first ==
                         ParseLeadingNumber(pairs[0][0]).first.value_or(0) + static_cast<double>(row);
    varies = varies || pairs[row][1] != pairs[0][1];
    isPadded = isPadded || (pairs[row][1].size() > 1 && pairs[row][1][0] == '0');
  }
  if ((counts && varies) || (heading.empty() && !isPadded))
    Fail(fmt::format("line {} is '{}', which may be one number with a decimal comma or two columns. Write decimal "
                     "points, or give --angles-column.",
                     rows[0].number, Trim(rows[0].text)));
  return false;
}

char ChooseSeparator(const std::vector<Line> & rows, const std::string & heading, const std::string & column)
{
  const auto appears = [&](char letter) {
    return std::any_of(rows.begin(), rows.end(),
                       [&](const Line & row) { return row.text.find(letter) != std::string::npos; });
  };
  for (const char separator : { ';', '\t', '|' })
    if (appears(separator))
      return separator;
  const Cells words = SplitCells(rows[0].text, ' ');
  if (words.size() > 1 && words[0].back() != ',' && words[1][0] != ',' && !ParseAngleUnit(words[1]) &&
      (!appears(',') || ParseValue(words[0])))
    return ' ';
  return AreCommasSeparators(rows, heading, column) ? ',' : ';';
}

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
             "any of its columns ({}) may hold the angles. Give --angles-column with a heading, or a number from 1.",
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
  const auto firstRow = std::find_if(lines.begin(), lines.end(), HoldsANumber);
  if (firstRow == lines.end())
    Fail("it holds no numbers.");
  std::vector<Line> rows;
  std::remove_copy_if(firstRow, lines.end(), std::back_inserter(rows), IsComment);
  std::string heading = firstRow != lines.begin() ? firstRow[-1].text : "";
  heading.erase(0, heading.find_first_not_of("# "));
  const char separator = ChooseSeparator(rows, heading, column);

  // Some programs write a vector as one row.
  const bool isOneRow = rows.size() == 1 && column.empty();
  const Cells first = SplitCells(rows[0].text, separator);
  Cells headings = first.size() == 1 || isOneRow ? Cells{ heading } : SplitCells(heading, separator);
  // The last line of the headings may give only their units.
  if (const Cells above = firstRow - lines.begin() > 1 ? SplitCells(firstRow[-2].text, separator) : Cells();
      above.size() > 1 && above.size() == first.size() && headings.size() <= above.size() && separator != ' ' &&
      !isOneRow)
  {
    headings.resize(above.size());
    std::transform(above.begin(), above.end(), headings.begin(), headings.begin(),
                   [](const std::string & name, const std::string & unit) { return Trim(name + ' ' + unit); });
  }
  // Only headings that line up with the columns can name them.
  if (headings.size() != first.size() && (separator == ' ' || headings.size() < first.size()) && !isOneRow)
    headings.clear();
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

std::vector<ViewVectors::View> ParseVectors(const std::vector<Line> & lines)
{
  std::vector<Line> rows;
  std::remove_copy_if(std::find_if(lines.begin(), lines.end(), HoldsANumber), lines.end(), std::back_inserter(rows),
                      IsComment);
  if (rows.empty())
    Fail("it holds no numbers.");
  const char separator = ChooseSeparator(rows, {}, "1");
  const std::size_t count = SplitCells(rows[0].text, separator).size();
  std::vector<ViewVectors::View> views;
  for (const Line & row : rows)
  {
    const Cells cells = SplitCells(row.text, separator);
    if (cells.size() != count || (count != 6 && count != 12))
      Fail(fmt::format("line {} has {} values, but all must have 12, or all 6.", row.number, cells.size()));
    ViewVectors::View & view = views.emplace_back();
    for (std::size_t index = 0; index < count; ++index)
    {
      const auto value = ParseValue(cells[index]);
      if (!value || value->unit)
        Fail(fmt::format("line {} has '{}', which is no number.", row.number, cells[index].substr(0, 100)));
      view[index] = value->number;
    }
    if (count == 6)
      view = ViewVectors::FromPlane({ view[0], view[1], view[2], view[3], view[4], view[5] });
  }
  return views;
}

} // namespace

ViewVectors ReadVectorFile(const std::string & fileName, std::optional<bool> isCone)
{
  const auto views =
    Attempt("read the vectors in", fileName, [&] { return ParseVectors(SplitLines(ReadTextFile(fileName))); });
  const auto isRay = [](const ViewVectors::View & view) {
    return std::abs(std::hypot(view[0], view[1], view[2]) - 1) < 1e-3;
  };
  return { views, isCone.value_or(!std::all_of(views.begin(), views.end(), isRay)) };
}

StatedAngles ReadAngleFile(const std::string & fileName, const std::string & column)
{
  StatedAngles angles =
    Attempt("read the angles in", fileName, [&] { return Parse(SplitLines(ReadTextFile(fileName)), column); });
  angles.name = "'" + fileName + "'";
  return angles;
}

} // namespace lamino
