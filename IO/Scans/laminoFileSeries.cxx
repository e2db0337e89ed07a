#include "laminoFileSeries.h"

#include "laminoError.h"
#include "laminoFileNames.h"
#include "laminoStatistics.h"

#include <fmt/core.h>
#include <glob.h>
#include <itksys/SystemTools.hxx>

#include <memory>
#include <regex>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

/** A name such as Img_007_-1.50.tif is the form "img_#_#" with the numbers 7 and -1.5. */
struct NumberedName
{
  explicit NumberedName(const fs::path & file)
    : path(file)
  {
    static const std::regex number(R"(([_ =/]-)?(\d+)(?:\.(\d+))?)");
    std::string rest = itksys::SystemTools::LowerCase(fs::path(file).replace_extension());
    for (std::smatch match; std::regex_search(rest, match, number); rest = match.suffix())
    {
      const auto parse = [&](const std::string & digits) {
        return (match[1].matched ? -1 : 1) * std::strtold(digits.c_str(), nullptr);
      };
      numbers.push_back(parse(match[2]) + parse(match[3]) / std::pow(10.0L, match.length(3)));
      asIntegers.insert(asIntegers.end(), { parse(match[2]), parse(match[3]) });
      form += match.prefix().str() + match.str(1).substr(0, match.length(1) - 1) + '#';
    }
    form += rest;
  }

  std::string Show() const { return "'" + path.filename().string() + "'"; }

  fs::path path;
  std::string form;
  std::vector<long double> numbers;
  std::vector<long double> asIntegers;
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
  if (first.asIntegers == second.asIntegers)
    Fail(both + ", which have the same number.");
  if (!(first.asIntegers < second.asIntegers) || first.numbers == second.numbers)
    Fail(both + ", whose order depends on whether their numbers are decimals. Pad them with zeros.");
}

/** A number that counts all files, one by one, decides over others before it, such as an angle that wraps round. */
void SortByCounter(std::vector<NumberedName> & names)
{
  for (std::size_t field = 0; field < names[0].numbers.size(); ++field)
  {
    auto sorted = names;
    std::ranges::sort(
      sorted, [&](const auto & left, const auto & right) { return left.numbers[field] < right.numbers[field]; });
    const auto skips = [&](const auto & left, const auto & right) {
      return right.numbers[field] != left.numbers[field] + 1;
    };
    if (std::ranges::adjacent_find(sorted, skips) == sorted.end())
      names = std::move(sorted);
  }
}

/** The counter is the number in the names that most often rises by its usual step. */
void DescribeNumbering(const std::vector<NumberedName> & names, const std::string & name, FileSeries & series)
{
  std::size_t fewestBreaks = names.size() / 2 + 1;
  for (std::size_t field = 0; names.size() > 1 && field < names[0].numbers.size(); ++field)
  {
    std::vector<long double> steps;
    for (std::size_t index = 1; index < names.size(); ++index)
      steps.push_back(names[index].numbers[field] - names[index - 1].numbers[field]);
    const long double usual = steps.size() > 1 ? FindQuantile(steps, 0.49) : std::min(steps[0], 1.0L);
    const auto isBreak = [&](long double step) { return std::abs(step / usual - 1) > 0.6L; };
    const auto breaks = static_cast<std::size_t>(std::ranges::count_if(steps, isBreak));
    if (usual <= 0 || breaks >= fewestBreaks)
      continue;
    fewestBreaks = breaks;
    const auto before = names.begin() + (std::ranges::find_if(steps, isBreak) - steps.begin());
    series.gap = breaks == 0
                   ? ""
                   : fmt::format("'{}' has a gap in its numbering between {} and {}{}.", name, before[0].Show(),
                                 before[1].Show(), breaks > 1 ? fmt::format(", and {} more", breaks - 1) : "");
    series.lateStart = usual == 1 && names[0].numbers[field] > 1
                         ? fmt::format("The numbering of '{}' starts at {}.", name, names[0].Show())
                         : "";
  }
}

} // namespace

FileSeries FileSeries::Find(const std::string & folderOrPattern)
{
  std::vector<NumberedName> names;
  for (const fs::path & path : ListCandidates(folderOrPattern))
    if (HasTiffName(path) && path.filename().string()[0] != '.' && !fs::is_directory(path))
      names.emplace_back(path);
  if (names.empty())
    Fail(fmt::format(fmt::runtime(fs::is_directory(folderOrPattern) ? "The folder '{}' holds no .tif or .tiff files."
                                                                    : "No .tif or .tiff file matches '{}'."),
                     folderOrPattern));
  std::ranges::sort(names, [](const NumberedName & left, const NumberedName & right) {
    return std::tie(left.form, left.numbers, left.path) < std::tie(right.form, right.numbers, right.path);
  });
  for (std::size_t index = 1; index < names.size(); ++index)
    VerifyOrder(names[index - 1], names[index], folderOrPattern);
  SortByCounter(names);
  FileSeries series;
  for (const NumberedName & name : names)
    series.files.push_back(name.path);
  DescribeNumbering(names, folderOrPattern, series);
  return series;
}

} // namespace lamino
