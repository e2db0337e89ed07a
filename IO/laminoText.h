#pragma once

#include <optional>
#include <string>

namespace lamino
{

/** A name that starts so is followed by the file's text, which a record then keeps. */
constexpr std::string_view InlineText = "data:,";

/** A file's name for messages. */
inline std::string Abridge(const std::string & fileName)
{
  return fileName.starts_with(InlineText) ? "<array>" : fileName;
}

/** A text file of up to 64 MiB without its UTF-8 byte-order mark. Failures throw with the bare cause. */
std::string ReadTextFile(const std::string & fileName);

/** Without the blanks at either end, of which a no-break space is one. */
std::string Trim(std::string text);

/** The number with a decimal point that `text` starts with, if any, and the rest. The locale has no effect. */
std::pair<std::optional<double>, std::string> ParseLeadingNumber(const std::string & text);

/** The millimetres in a unit such as "um" or "Metres", if it is one. */
std::optional<double> ParseLengthUnit(const std::string & text);

} // namespace lamino
