#include "laminoTextTable.h"

#include "laminoError.h"
#include "laminoText.h"

#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

#include <regex>

namespace lamino::table
{
namespace
{

/** Whether the commas in rows without any other separator part columns. Otherwise they are decimal commas. */
bool AreCommasSeparators(const std::vector<Line> & rows, const std::string & heading, bool hasColumns)
{
  std::vector<Cells> pairs;
  for (const Line & row : rows)
  {
    const Cells cells = SplitCells(row.text, ',');
    if (cells.size() > 2 || (cells.size() == 2 && (row.text.find_first_of(".\"") != std::string::npos ||
                                                   row.text.contains(", ") || !ParseValue(row.text))))
      return true;
    if (cells.size() == 2)
      pairs.push_back(cells);
  }
  if (pairs.size() < rows.size())
    return pairs.empty();

  // Each row is two whole numbers.
  const Cells headings = SplitCells(heading, ',');
  if (hasColumns || (headings.size() == 2 && heading.find_first_of("0123456789") == std::string::npos))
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
                     "points, or give `angles-column`.",
                     rows[0].number, Trim(rows[0].text)));
  return false;
}

} // namespace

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
  std::ranges::transform(cells, cells.begin(), Trim);
  while (cells.size() > 1 && cells.back().empty())
    cells.pop_back();
  return cells;
}

std::optional<Value> ParseValue(std::string cell)
{
  std::ranges::replace(cell, ',', '.');
  itksys::SystemTools::ReplaceString(cell, "\u2212", "-");
  const auto [number, rest] = ParseLeadingNumber(cell);
  const auto unit = ParseAngleUnit(rest);
  return number && (rest.empty() || unit) ? std::optional(Value{ *number, unit }) : std::nullopt;
}

namespace
{

bool HoldsANumber(const Line & line)
{
  std::string text = line.text;
  std::replace_if(
    text.begin(), text.end(), [](char letter) { return letter == ';' || letter == ',' || letter == '\t'; }, '\n');
  const Cells cells = SplitCells(text, '\n');
  const Cells words = SplitCells(cells[0], ' ');
  const auto isNumber = [](const std::string & cell) { return ParseValue(cell).has_value(); };
  // Any other text before a number is a title.
  const bool isFileAndNumber = words.size() > 1 && words[0].contains('.') && isNumber(words[1]);
  return !IsComment(line) &&
         (std::ranges::any_of(cells, isNumber) || (words.size() > 1 && isNumber(words[0])) || isFileAndNumber);
}

} // namespace

bool IsComment(const Line & line)
{
  return Trim(line.text)[0] == '#';
}

char ChooseSeparator(const std::vector<Line> & rows, const std::string & heading, bool hasColumns)
{
  const auto appears = [&](char letter) {
    return std::ranges::any_of(rows, [&](const Line & row) { return row.text.contains(letter); });
  };
  for (const char separator : { ';', '\t', '|' })
    if (appears(separator))
      return separator;
  const Cells words = SplitCells(rows[0].text, ' ');
  if (words.size() > 1 && words[0].back() != ',' && words[1][0] != ',' && !ParseAngleUnit(words[1]) &&
      (!appears(',') || ParseValue(words[0])))
    return ' ';
  return AreCommasSeparators(rows, heading, hasColumns) ? ',' : ';';
}

Table::Table(const std::vector<Line> & lines, bool hasColumns)
{
  const auto firstRow = std::ranges::find_if(lines, HoldsANumber);
  if (firstRow == lines.end())
    Fail("it holds no numbers.");
  std::remove_copy_if(firstRow, lines.end(), std::back_inserter(rows), IsComment);
  heading = firstRow != lines.begin() ? firstRow[-1].text : "";
  heading.erase(0, heading.find_first_not_of("# "));
  upperHeading = firstRow - lines.begin() > 1 ? firstRow[-2].text : "";
  separator = ChooseSeparator(rows, heading, hasColumns);
}

Cells Table::GetHeadings(std::size_t count) const
{
  Cells headings = count == 1 ? Cells{ heading } : SplitCells(heading, separator);
  // The last line of the headings may give only their units.
  if (const Cells above = SplitCells(upperHeading, separator);
      above.size() > 1 && above.size() == count && headings.size() <= count && separator != ' ')
  {
    headings.resize(count);
    std::transform(above.begin(), above.end(), headings.begin(), headings.begin(),
                   [](const std::string & name, const std::string & unit) { return Trim(name + ' ' + unit); });
  }
  return headings.size() == count || (headings.size() > count && separator != ' ') ? headings : Cells();
}

double ParsePlainNumber(const Line & row, const std::string & cell)
{
  const auto value = ParseValue(cell);
  if (!value || value->unit)
    Fail(fmt::format("line {} has '{}', which is no number.", row.number, cell.substr(0, 100)));
  return value->number;
}

} // namespace lamino::table
