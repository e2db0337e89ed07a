#include "laminoPositionFile.h"

#include "laminoAttempt.h"
#include "laminoCalibration.h"
#include "laminoText.h"
#include "laminoTextTable.h"

#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

#include <regex>

namespace lamino::mosaic
{
namespace
{

using namespace table;

struct Column
{
  std::size_t axis;
  std::size_t index;
  std::optional<double> scale = {};
};

/** In their order, if a heading such as "Stage X (um)" names each axis once. One unit may stand for all. */
std::vector<Column> ReadHeading(const Cells & cells, const std::string & unit)
{
  static const std::regex pattern(R"([^ \t#_.,;:/()\[\]-]+)");
  std::vector<Column> columns;
  std::string axes;
  std::optional<double> scale;
  for (std::size_t index = 0; index < cells.size(); ++index)
    for (const std::string & word :
         Cells(std::sregex_token_iterator(cells[index].begin(), cells[index].end(), pattern), {}))
      if (const std::string lower = itksys::SystemTools::LowerCase(word); lower == "x" || lower == "y" || lower == "z")
      {
        columns.push_back({ static_cast<std::size_t>(lower[0] - 'x'), index });
        axes += lower;
      }
      else if (const bool isPixels = lower == "px" || lower.starts_with("pixel") || lower.starts_with("voxel");
               (isPixels || ParseLengthUnit(word)) && !columns.empty() && !columns.back().scale)
      {
        if (isPixels != (unit == Calibration::NoUnit))
          Fail(fmt::format("it is in {}, but the volumes' unit is {}.", word, unit));
        scale = columns.back().scale = FindUnitRatio(word, unit).value_or(1);
      }
  for (Column & column : columns)
    column.scale = column.scale.value_or(scale.value_or(1));
  return axes.size() == 3 && std::is_permutation(axes.begin(), axes.end(), "xyz") ? columns : std::vector<Column>();
}

/** The row that names a tile's file, with or without its folder and ending. */
std::vector<std::size_t> FindRows(const std::vector<Cells> & rows, const std::string & tile)
{
  const auto path = std::filesystem::path(tile.substr(0, tile.find_last_not_of('/') + 1));
  std::vector<std::size_t> found;
  for (const std::string & name : { tile, path.filename().string(), path.stem().string() })
    for (std::size_t row = 0, before = found.size(); row < rows.size() && before == 0; ++row)
      if (std::ranges::any_of(rows[row], [&](const std::string & cell) {
            return !ParseValue(cell) && (cell == name || std::filesystem::path(cell).filename() == name);
          }))
        found.push_back(row);
  return found;
}

std::ptrdiff_t CountNumbers(const Cells & cells)
{
  return std::ranges::count_if(cells, [](const auto & cell) { return ParseValue(cell).has_value(); });
}

std::vector<Vector> ParsePositions(const std::vector<Line> & all, const std::vector<Tile> & tiles)
{
  // A row may start with a label, which a title of one number must not pass for.
  const auto first = std::ranges::find_if(all, [](const Line & line) {
    const Cells cells = IsComment(line) ? Cells() : SplitCells(line.text, ChooseSeparator({ line }, {}, true));
    return CountNumbers(cells) > 1;
  });
  std::vector<Line> lines;
  std::remove_copy_if(first, all.end(), std::back_inserter(lines), IsComment);
  if (lines.empty())
    Fail("it holds no rows of x, y and z.");
  const char separator = ChooseSeparator(lines, {}, true);
  std::vector<Cells> rows(lines.size());
  std::ranges::transform(lines, rows.begin(), [&](auto & line) { return SplitCells(line.text, separator); });

  static const std::regex notACell(R"(^\s*#| +([(\[]))");
  Cells heading;
  std::vector<Column> columns;
  for (auto line = first; line != all.begin() && columns.empty();)
  {
    heading = SplitCells(std::regex_replace((--line)->text.substr(0, 1000), notACell, "$1"), separator);
    columns = ReadHeading(heading, tiles[0].unit);
  }
  // A heading that does not line up with the rows still gives the order of their numbers.
  if (columns.empty() || heading.size() != rows[0].size() || columns[0].index == columns[1].index)
  {
    if (const auto count = CountNumbers(rows[0]); count != 3)
      Fail(fmt::format("line {} has {} numbers. Give three, or head all columns, and those x, y and z.",
                       lines[0].number, count));
    columns = columns.empty() ? std::vector<Column>{ { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } : columns;
    for (std::size_t index = 0, next = 0; next < 3; ++index)
      if (ParseValue(rows[0][index]))
        columns[next++].index = index;
  }

  const bool hasNames =
    std::ranges::any_of(tiles, [&](const Tile & tile) { return !FindRows(rows, tile.name).empty(); });
  if (!hasNames && rows.size() != tiles.size())
    Fail(fmt::format("it has {} rows for {} volumes.", rows.size(), tiles.size()));
  std::vector<Vector> positions;
  for (const Tile & tile : tiles)
  {
    const auto found = hasNames ? FindRows(rows, tile.name) : std::vector{ positions.size() };
    if (found.size() != 1)
      Fail(fmt::format("{} of its rows name '{}'.", found.empty() ? "none" : "several", tile.name));
    const Cells & cells = rows[found[0]];
    Vector & position = positions.emplace_back();
    for (const auto & [axis, index, scale] : columns)
    {
      const auto value = index < cells.size() ? ParseValue(cells[index]) : std::nullopt;
      if (!value || value->unit || !std::isfinite(value->number))
        Fail(fmt::format("line {} has no number for {}.", lines[found[0]].number, "xyz"[axis]));
      position[axis] = value->number * *scale;
    }
    if (std::any_of(cells.begin() + std::min(cells.size(), rows[0].size()), cells.end(), ParseValue))
      Fail(fmt::format("line {} has more numbers than line {}.", lines[found[0]].number, lines[0].number));
  }
  return positions;
}

} // namespace

std::vector<Vector> ReadPositionFile(const std::string & fileName, const std::vector<Tile> & tiles)
{
  return Attempt("read the positions in", fileName,
                 [&] { return ParsePositions(SplitLines(ReadTextFile(fileName)), tiles); });
}

} // namespace lamino::mosaic
