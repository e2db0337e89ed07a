#include "laminoShiftFile.h"

#include "laminoAttempt.h"
#include "laminoFile.h"
#include "laminoText.h"
#include "laminoTextTable.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <regex>

namespace lamino
{

namespace
{

using namespace table;

/** Matches any of `words`, but not within another word. */
std::regex MakePattern(const std::string & words)
{
  return std::regex("(^|[^a-z])(" + words + ")($|[^a-z])", std::regex::icase);
}

std::vector<std::size_t> FindHeadings(const Cells & headings, const std::regex & pattern)
{
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < headings.size(); ++index)
    if (std::regex_search(headings[index].substr(0, 200), pattern))
      found.push_back(index);
  return found;
}

/** Those that name du (axis 0) or dv (axis 1). Beside a dv, "row" only counts the rows. */
std::vector<std::size_t> FindAxis(const Cells & headings, std::size_t axis)
{
  static const std::array clear{ MakePattern("(d|delta|shift|offset)[_ ]?[ux]"),
                                 MakePattern("(d|delta|shift|offset)[_ ]?[vy]") };
  static const std::array vague{ MakePattern("[ux](shift)?|col(umn)?s?|horizontal"),
                                 MakePattern("[vy](shift)?|rows?|vertical") };
  const auto found = FindHeadings(headings, clear[axis]);
  return found.empty() ? FindHeadings(headings, vague[axis]) : found;
}

/** Those of du and dv. Only headings can tell them among more columns, or say that dv comes first. */
std::array<std::size_t, 2> ChooseColumns(const Table & table, std::size_t count)
{
  static const std::regex otherUnit =
    MakePattern("[cmun]m|\u00b5m|\u03bcm|micro(n|met)[a-z]*|[a-z]*met(er|re)s?|deg(rees?)?|rad|[(\\[]m[)\\]]");
  static const std::regex noShift = MakePattern("views?|frames?|index|angles?|theta");
  const Cells headings = table.GetHeadings(count);
  // Words that do not line up with the columns can still show their order and their unit.
  const Cells words = headings.empty() ? SplitCells(table.heading, ' ') : headings;
  const auto du = FindAxis(words, 0);
  const auto dv = FindAxis(words, 1);
  const bool areNamed = du.size() == 1 && dv.size() == 1 && du != dv;
  const std::string shown = Trim(table.heading).substr(0, 200);
  const auto isOnly = [](const auto & found, std::size_t index) { return found.size() == 1 && found[0] == index; };
  std::array<std::size_t, 2> columns{ 0, 1 };
  if (areNamed && !headings.empty())
    columns = { du[0], dv[0] };
  else if (count != 2)
    Fail(fmt::format("it has {} columns, but must have two, or headings that name du and dv.", count));
  else if (areNamed && dv < du)
    columns = { 1, 0 };
  else if (!headings.empty() && (isOnly(FindHeadings(headings, noShift), 0) || isOnly(du, 1) || isOnly(dv, 0)))
    Fail(fmt::format("its headings '{}' do not name both du and dv.", shown));
  if (std::max(columns[0], columns[1]) >= count)
    Fail(fmt::format("line {} has no values under some of the headings '{}'.", table.rows[0].number, shown));
  if (!FindHeadings(headings.empty() ? words : Cells{ headings[columns[0]], headings[columns[1]] }, otherUnit).empty())
    Fail(fmt::format("its headings '{}' name another unit, but shifts are in pixels.", shown));
  return columns;
}

/** One column with decimal commas looks like two of whole numbers. */
void VerifyCommas(const Table & table)
{
  static const std::regex oneNumber(R"( *-?\d+,\d+ *)");
  static const std::regex oddPair(R"( *-0,.*|.*,\d\d+ *)");
  const auto fits = [](const std::regex & form) {
    return [&form](const Line & row) { return std::regex_match(row.text.substr(0, 100), form); };
  };
  const auto odd = std::ranges::find_if(table.rows, fits(oddPair));
  if (odd != table.rows.end() && table.GetHeadings(2).empty() && std::ranges::all_of(table.rows, fits(oneNumber)))
    Fail(fmt::format(
      "line {} is '{}', which may be one number with a decimal comma. If it is two, add the headings du,dv.",
      odd->number, Trim(odd->text).substr(0, 100)));
}

std::vector<Shift> Parse(const std::vector<Line> & lines)
{
  const Table table(lines, true);
  VerifyCommas(table);
  const std::size_t count = SplitCells(table.rows[0].text, table.separator).size();
  const auto columns = ChooseColumns(table, count);

  std::vector<Shift> shifts;
  for (const Line & row : table.rows)
  {
    const Cells cells = SplitCells(row.text, table.separator);
    if (cells.size() != count)
      Fail(fmt::format("line {} has {} values, but the first row has {}.", row.number, cells.size(), count));
    const Shift shift{ ParsePlainNumber(row, cells[columns[0]]), ParsePlainNumber(row, cells[columns[1]]) };
    if (!std::isfinite(shift[0] + shift[1]))
      Fail(fmt::format("line {} has a shift that is not finite.", row.number));
    shifts.push_back(shift);
  }
  return shifts;
}

} // namespace

std::vector<Shift> ReadShifts(const BeamOptions & beam, std::size_t views)
{
  const bool readsFile = beam.foundShifts.empty() && !beam.shifts.empty();
  auto shifts =
    readsFile ? Attempt("read the shifts in", beam.shifts, [&] { return Parse(SplitLines(ReadTextFile(beam.shifts))); })
              : beam.foundShifts;
  if (!shifts.empty() && shifts.size() != views)
    Fail(fmt::format("{} has shifts for {} views, but there are {}.",
                     readsFile ? "'" + beam.shifts + "'" : "The record", shifts.size(), views));
  return shifts;
}

void WriteShifts(const std::vector<Shift> & shifts, const PendingOutput & output)
{
  std::string text = "# du dv\n";
  for (const auto & [columns, rows] : shifts)
    text += fmt::format("{:.3f} {:.3f}\n", columns, rows);
  Attempt("write", output.GetName(),
          [&] { File(output.GetPath(), O_WRONLY | O_CREAT).Write(0, text.data(), text.size()); });
}

} // namespace lamino
