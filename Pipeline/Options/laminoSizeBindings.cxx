#include "laminoSizeBindings.h"

#include <fmt/format.h>
#include <regex>

namespace lamino
{
namespace
{

std::pair<double, LengthUnit> ParseLength(const std::string & text)
{
  const bool hasUnit = text.size() > 2 && text.compare(text.size() - 2, 2, "mm") == 0;
  return { ParseNumber<double>(text.substr(0, text.size() - (hasUnit ? 2 : 0)), "a length in pixels or mm"),
           hasUnit ? LengthUnit::Millimetre : LengthUnit::Pixel };
}

} // namespace

Binding BindSize(std::optional<itk::Size<3>> & size)
{
  return { [&](const std::string & text) {
            const auto items = SplitList(text, 3);
            std::transform(items.begin(), items.end(), size.emplace().begin(),
                           [](const auto & item) { return ParseNumber<std::size_t>(item, "a number of voxels"); });
          },
           [&](Record & record, const char * name) {
             if (size)
               record.Add(name, std::array{ (*size)[0], (*size)[1], (*size)[2] });
           } };
}

Binding BindLengths(std::optional<Lengths> & lengths, bool allowsOne)
{
  return { [&lengths, allowsOne](const std::string & text) {
            auto items = SplitList(text);
            if (items.size() != 3 && !(allowsOne && items.size() == 1))
              Fail(
                fmt::format("'{}' is not {}three values with commas between them", text, allowsOne ? "one or " : ""));
            std::array<LengthUnit, 3> units{};
            lengths.emplace();
            for (std::size_t axis = 0; axis < 3; ++axis)
              std::tie(lengths->values[axis], units[axis]) = ParseLength(items[axis % items.size()]);
            if (units[0] != units[1] || (units[0] == LengthUnit::Millimetre && units[2] != units[0]))
              Fail(fmt::format("'{}' mixes units. Put mm at the end, or after every value", text));
            lengths->unit = units[2];
          },
           [&](Record & record, const char * name) {
             if (lengths && lengths->unit == LengthUnit::Pixel)
               record.Add(name, lengths->values);
             else if (lengths)
               record.Add(name, fmt::format("{}mm", fmt::join(lengths->values, ",")));
           } };
}

Binding BindLength(std::optional<double> & length, LengthUnit & unit)
{
  return { [&](const std::string & text) {
            if (text.contains(','))
              Fail(fmt::format("'{}' is not one length", text));
            std::tie(length, unit) = ParseLength(Trim(text));
          },
           [&](Record & record, const char * name) {
             if (length)
               record.Add(name, fmt::format("{}{}", *length, unit == LengthUnit::Millimetre ? "mm" : ""));
           } };
}

Binding BindPixelSize(std::optional<double> & width, std::optional<double> & height)
{
  return { [&](const std::string & text) {
            const auto items = SplitList(text);
            if (items.empty() || items.size() > 2)
              Fail(fmt::format("'{}' is not one size, or a width and a height with a comma between them", text));
            width = ParseNumber<double>(items[0]);
            height = items.size() == 2 ? std::optional(ParseNumber<double>(items[1])) : std::nullopt;
          },
           [&](Record & record, const char * name) {
             if (width && height && height != width)
               record.Add(name, std::array{ *width, *height });
             else
               record.Add(name, width);
           } };
}

Binding BindBytes(std::optional<std::size_t> & bytes)
{
  return { [&](const std::string & text) {
    static const std::regex form(R"( *([0-9.]+) *(?:([KMGT])i?)?B? *)", std::regex::icase);
    const char * what = "an amount of memory, such as 512M or 8G";
    std::smatch match;
    if (!std::regex_match(text, match, form))
      Fail(fmt::format("'{}' is not {}", text, what));
    const auto power =
      match[2].matched ? 1 + std::string_view("KMGT").find(static_cast<char>(std::toupper(*match[2].first))) : 0;
    bytes = static_cast<std::size_t>(
      std::min(std::ldexp(ParseNumber<double>(match[1], what), 10 * static_cast<int>(power)), 0x1p60));
  } };
}

} // namespace lamino
