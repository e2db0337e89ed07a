#include "laminoVectorFile.h"

#include "laminoAttempt.h"
#include "laminoText.h"
#include "laminoTextTable.h"

#include <fmt/format.h>

#include <cmath>

namespace lamino
{
namespace
{

using namespace table;

std::vector<ViewVectors::View> ParseVectors(const std::vector<Line> & lines)
{
  const Table table(lines, true);
  const std::size_t count = SplitCells(table.rows[0].text, table.separator).size();
  std::vector<ViewVectors::View> views;
  for (const Line & row : table.rows)
  {
    const Cells cells = SplitCells(row.text, table.separator);
    if (cells.size() != count || (count != 6 && count != 12))
      Fail(fmt::format("line {} has {} values, but all must have 12, or all 6.", row.number, cells.size()));
    ViewVectors::View & view = views.emplace_back();
    for (std::size_t index = 0; index < count; ++index)
      view[index] = ParsePlainNumber(row, cells[index]);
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
  return { views, isCone.value_or(!std::ranges::all_of(views, isRay)) };
}

} // namespace lamino
