#include "Sizes.h"

#include "Lists.h"

#include <regex>

namespace lamino::app
{
namespace
{

/** The comma-separated items of an option: three, or with `allowOne` one that stands for all. */
std::array<std::string, 3> SplitTriple(const std::string & option, const std::string & text, bool allowOne)
{
  const auto items = CLI::detail::split(text, ',');
  if (items.size() == 1 && allowOne)
    return { text, text, text };
  if (items.size() != 3)
    throw CLI::ValidationError(
      option, fmt::format("'{}' is not {}three values with commas between them", text, allowOne ? "one or " : ""));
  return { items[0], items[1], items[2] };
}

} // namespace

itk::Size<3> ParseSize(const std::string & text)
{
  itk::Size<3> size;
  const auto items = SplitTriple("--size", text, false);
  for (unsigned int axis = 0; axis < 3; ++axis)
    size[axis] = ParseNumber<itk::SizeValueType>("--size", items[axis], "a number of voxels");
  return size;
}

Lengths ParseLengths(const std::string & option, const std::string & text, bool allowOne)
{
  const auto removeUnit = [](std::string & item) {
    const bool hasUnit = item.size() > 2 && item.compare(item.size() - 2, 2, "mm") == 0;
    item = CLI::detail::trim_copy(item.substr(0, item.size() - (hasUnit ? 2 : 0)));
    return hasUnit;
  };
  auto items = SplitTriple(option, text, allowOne);
  Lengths lengths{};
  std::array<bool, 3> hasUnit{};
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    hasUnit[axis] = removeUnit(items[axis]);
    lengths.values[axis] = ParseNumber<double>(option, items[axis], "a length in pixels or mm");
  }
  if (hasUnit[0] != hasUnit[1] || (hasUnit[0] && !hasUnit[2]))
    throw CLI::ValidationError(option, fmt::format("'{}' mixes units. Put mm at the end, or after every value", text));
  lengths.unit = hasUnit[2] ? LengthUnit::Millimetre : LengthUnit::Pixel;
  return lengths;
}

std::size_t ParseBytes(const std::string & option, const std::string & text)
{
  static const std::regex form(R"( *([0-9.]+) *(?:([KMGT])i?)?B? *)", std::regex::icase);
  const char * what = "an amount of memory, such as 512M or 8G";
  std::smatch match;
  if (!std::regex_match(text, match, form))
    throw CLI::ValidationError(option, fmt::format("'{}' is not {}", text, what));
  const auto power =
    match[2].matched ? 1 + std::string_view("KMGT").find(static_cast<char>(std::toupper(*match[2].first))) : 0;
  return static_cast<std::size_t>(
    std::min(std::ldexp(ParseNumber<double>(option, match[1], what), 10 * static_cast<int>(power)), 0x1p60));
}

} // namespace lamino::app
