#pragma once

#include <optional>
#include <string>

namespace lamino
{

/** A text file of up to 64 MiB without its UTF-8 byte-order mark. Failures throw with the bare cause. */
std::string ReadTextFile(const std::string & fileName);

/** Without the blanks at either end, of which a no-break space is one. */
std::string Trim(std::string text);

/** The number with a decimal point that `text` starts with, if any, and the rest. The locale has no effect. */
std::pair<std::optional<double>, std::string> ParseLeadingNumber(const std::string & text);

/** The millimetres in a unit such as "um" or "Metres", if it is one. */
std::optional<double> ParseLengthUnit(const std::string & text);

} // namespace lamino
