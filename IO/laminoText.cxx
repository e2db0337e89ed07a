#include "laminoText.h"

#include "laminoError.h"

#include <itksys/SystemTools.hxx>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <map>

namespace lamino
{

std::string ReadTextFile(const std::string & fileName)
{
  constexpr std::size_t maxBytes = 64U << 20U;
  if (fileName.starts_with(InlineText))
    return fileName.substr(InlineText.size());
  std::ifstream file(fileName, std::ios::binary);
  if (!file || std::filesystem::is_directory(fileName))
    Fail(std::generic_category().message(file ? EISDIR : errno) + ".");
  std::string text;
  for (std::istreambuf_iterator<char> letter(file); letter != std::istreambuf_iterator<char>(); ++letter)
  {
    if (*letter == '\0')
      Fail("it is UTF-16, or no text at all. Save it as UTF-8.");
    if (text.size() == maxBytes)
      Fail("it is past the limit of " + FormatBytes(maxBytes) + ".");
    text += *letter;
  }
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string Trim(std::string text)
{
  itksys::SystemTools::ReplaceString(text, "\u00a0", " ");
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

std::pair<std::optional<double>, std::string> ParseLeadingNumber(const std::string & text)
{
  double number = 0;
  const char * end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), end, number);
  return { error == std::errc() ? std::optional(number) : std::nullopt, { rest, end } };
}

std::optional<double> ParseLengthUnit(const std::string & text)
{
  static const std::map<std::string, double> units{ { "m", 1e3 },           { "meter", 1e3 },   { "metre", 1e3 },
                                                    { "cm", 10 },           { "mm", 1 },        { "millimeter", 1 },
                                                    { "millimetre", 1 },    { "um", 1e-3 },     { "\u00b5m", 1e-3 },
                                                    { "\u03bcm", 1e-3 },    { "micron", 1e-3 }, { "micrometer", 1e-3 },
                                                    { "micrometre", 1e-3 }, { "nm", 1e-6 },     { "nanometer", 1e-6 },
                                                    { "nanometre", 1e-6 } };
  std::string unit = itksys::SystemTools::LowerCase(text);
  if (unit.size() > 3 && unit.back() == 's')
    unit.pop_back();
  const auto found = units.find(unit);
  return found != units.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace lamino
