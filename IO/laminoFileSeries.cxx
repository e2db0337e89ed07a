#include "laminoFileSeries.h"

#include "laminoError.h"
#include "laminoPendingOutput.h"
#include "laminoStatistics.h"

#include <fmt/core.h>
#include <glob.h>
#include <itksys/SystemTools.hxx>

#include <memory>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

/** A name such as Img_007.tif is the form "img_#" with the number 7. */
struct NumberedName
{
  explicit NumberedName(const fs::path & file)
    : path(file)
  {
    constexpr const char * digits = "0123456789";
    const std::string stem = itksys::SystemTools::LowerCase(fs::path(file).replace_extension());
    for (std::size_t at = 0; at < stem.size();)
    {
      const std::size_t end = std::min(stem.find_first_not_of(digits, at), stem.size());
      if (end > at)
      {
        long double number = 0;
        for (std::size_t digit = at; digit < end; ++digit)
          number = 10 * number + (stem[digit] - '0');
        const bool isFraction = form.size() >= 2 && form.compare(form.size() - 2, 2, "#.") == 0;
        numbers.push_back(number);
        asDecimals.push_back(isFraction ? number / std::pow(10.0L, end - at) : number);
      }
      form += end > at ? '#' : stem[at];
      at = std::max(end, at + 1);
    }
  }

  std::string Show() const { return "'" + path.filename().string() + "'"; }

  fs::path path;
  std::string form;
  std::vector<long double> numbers;
  std::vector<long double> asDecimals;
};

std::vector<fs::path> ListCandidates(const std::string & folderOrPattern)
{
  if (fs::is_directory(folderOrPattern))
    return { fs::directory_iterator(folderOrPattern), fs::directory_iterator() };
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&matches, globfree);
  glob(folderOrPattern.c_str(), GLOB_TILDE | GLOB_BRACE, nullptr, &matches);
  return { matches.gl_pathv, matches.gl_pathv + matches.gl_pathc };
}

void VerifyOrder(const NumberedName & first, const NumberedName & second, const std::string & series)
{
  const std::string both = fmt::format("'{}' holds {} and {}", series, first.Show(), second.Show());
  if (first.form != second.form)
    Fail(both + ", which are not named as one series. Move the others away, or choose one with a quoted pattern such "
                "as 'proj_*.tif'.");
  if (first.numbers == second.numbers)
    Fail(both + ", which have the same number.");
  if (!(first.asDecimals < second.asDecimals))
    Fail(both + ", whose order depends on whether their numbers are decimals. Pad them with zeros.");
}

/** The counter is the number in the names that most often rises by its usual step. */
std::string FindGap(const std::vector<NumberedName> & names)
{
  std::string gap;
  std::size_t fewestBreaks = names.size() / 2 + 1;
  for (std::size_t field = 0; names.size() > 2 && field < names[0].numbers.size(); ++field)
  {
    std::vector<long double> steps;
    for (std::size_t index = 1; index < names.size(); ++index)
      steps.push_back(names[index].numbers[field] - names[index - 1].numbers[field]);
    auto sorted = steps;
    const long double usual = FindQuantile(sorted, 0.49);
    const auto isBreak = [&](long double step) { return step != usual; };
    const auto breaks = static_cast<std::size_t>(std::count_if(steps.begin(), steps.end(), isBreak));
    if (usual <= 0 || breaks >= fewestBreaks)
      continue;
    fewestBreaks = breaks;
    const auto before = names.begin() + (std::find_if(steps.begin(), steps.end(), isBreak) - steps.begin());
    gap = breaks == 0 ? ""
                      : fmt::format("a gap in its numbering between {} and {}{}", before[0].Show(), before[1].Show(),
                                    breaks > 1 ? fmt::format(", and {} more", breaks - 1) : "");
  }
  return gap;
}

} // namespace

bool HasTiffName(const fs::path & path)
{
  return GetExtension(path) == ".tif" || GetExtension(path) == ".tiff";
}

FileSeries FileSeries::Find(const std::string & folderOrPattern)
{
  std::vector<NumberedName> names;
  for (const fs::path & path : ListCandidates(folderOrPattern))
    if (HasTiffName(path) && path.filename().string()[0] != '.' && !fs::is_directory(path))
      names.emplace_back(path);
  if (names.empty())
    Fail(fmt::format(fs::is_directory(folderOrPattern) ? "The folder '{}' holds no .tif or .tiff files."
                                                       : "No .tif or .tiff file matches '{}'.",
                     folderOrPattern));
  std::sort(names.begin(), names.end(), [](const NumberedName & left, const NumberedName & right) {
    return std::tie(left.form, left.numbers, left.path) < std::tie(right.form, right.numbers, right.path);
  });
  FileSeries series;
  for (std::size_t index = 0; index < names.size(); ++index)
  {
    if (index > 0)
      VerifyOrder(names[index - 1], names[index], folderOrPattern);
    series.files.push_back(names[index].path);
  }
  if (const std::string gap = FindGap(names); !gap.empty())
    series.gap = fmt::format("'{}' has {}.", folderOrPattern, gap);
  return series;
}

} // namespace lamino
