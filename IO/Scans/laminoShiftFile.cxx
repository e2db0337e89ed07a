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

/** Those of du and dv. Only headings can tell them among more columns, or say that dv comes first. */
std::array<std::size_t, 2> ChooseColumns(const Cells & headings, std::size_t count)
{
  static const std::array names{ std::regex("(^|[^a-z])(d_?[ux]|[ux]|col(umn)?s?|horizontal)($|[^a-z])",
                                            std::regex::icase),
                                 std::regex("(^|[^a-z])(d_?[vy]|[vy]|rows?|vertical)($|[^a-z])", std::regex::icase) };
  static const std::regex length("(^|[^a-z])([mun]m|\u00b5m|\u03bcm|micro(n|met)[a-z]*)($|[^a-z])", std::regex::icase);
  std::array<std::vector<std::size_t>, 2> named;
  for (std::size_t axis = 0; axis < 2; ++axis)
    for (std::size_t index = 0; index < count && headings.size() == count; ++index)
      if (std::regex_search(headings[index].substr(0, 200), names[axis]))
        named[axis].push_back(index);
  const bool areNamed = named[0].size() == 1 && named[1].size() == 1 && named[0] != named[1];
  if (!areNamed && count != 2)
    Fail(fmt::format("it has {} columns, but must have two, or headings that name du and dv.", count));

  const auto columns = areNamed ? std::array{ named[0][0], named[1][0] } : std::array<std::size_t, 2>{ 0, 1 };
  for (std::size_t index = 0; index < headings.size(); ++index)
    if ((!areNamed || index == columns[0] || index == columns[1]) &&
        std::regex_search(headings[index].substr(0, 200), length))
      Fail(fmt::format("its heading '{}' names a length, but shifts are in pixels.", headings[index].substr(0, 200)));
  return columns;
}

std::vector<Shift> Parse(const std::vector<Line> & lines)
{
  const auto firstRow = std::find_if(lines.begin(), lines.end(), HoldsANumber);
  std::vector<Line> rows;
  std::remove_copy_if(firstRow, lines.end(), std::back_inserter(rows), IsComment);
  if (rows.empty())
    Fail("it holds no numbers.");
  std::string heading = firstRow != lines.begin() ? firstRow[-1].text : "";
  heading.erase(0, heading.find_first_not_of("# "));
  const char separator = ChooseSeparator(rows, heading, "1");
  const std::size_t count = SplitCells(rows[0].text, separator).size();
  const auto columns = ChooseColumns(SplitCells(heading, separator), count);

  std::vector<Shift> shifts;
  for (const Line & row : rows)
  {
    const Cells cells = SplitCells(row.text, separator);
    if (cells.size() != count)
      Fail(fmt::format("line {} has {} values, but the first row has {}.", row.number, cells.size(), count));
    Shift & shift = shifts.emplace_back();
    for (std::size_t axis = 0; axis < 2; ++axis)
    {
      const auto value = ParseValue(cells[columns[axis]]);
      if (!value || value->unit)
        Fail(fmt::format("line {} has '{}', which is no number of pixels.", row.number,
                         cells[columns[axis]].substr(0, 100)));
      shift[axis] = value->number;
    }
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
